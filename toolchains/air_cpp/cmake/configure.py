"""Runs CMake's configure step in the shadow, when something has made that necessary."""

import asyncio
import os
import shutil
from pathlib import Path

from msgspec import Struct

from air_cpp.build_steps import build_environment
from air_cpp.cmake import file_api, seed
from air_cpp.cmake.cache import CACHE, Cache
from air_cpp.cmake.presets import Preset
from air_cpp.cmake.products import ConfigureProducts
from air_cpp.outside_causes import NETWORK_FAILURE
from air_lsp.api import AirError, Finished, Limits, Shadow, User, encode, read_text

# CMake retries for 85 s when it cannot reach a host, and gives up at once when it cannot find the proxy.
_NO_WAY_OUT = dict.fromkeys(("http_proxy", "https_proxy", "ftp_proxy"), "http://air-sandbox.invalid")


class Recipe(Struct, frozen=True):
    """How the user builds."""

    cmake: str
    user_cache: Cache | None
    preset: Preset | None
    target: str | None
    options: tuple[str, ...] = ()


class Configuration:
    def __init__(self, recipe: Recipe, shadow: Shadow, limits: Limits, user: User) -> None:
        self._recipe = recipe
        self._shadow = shadow
        self._limits = limits
        self._user = user
        # A file, so that an interrupted job leaves the need for the next one.
        self._stamp = shadow.scratch / "configured"

    @property
    def is_current(self) -> bool:
        return self._stamp.exists()

    def expire(self) -> None:
        self._stamp.unlink(missing_ok=True)

    def cache(self) -> Cache:
        return Cache.read(self._shadow.copied_build) or Cache(self._shadow.copied_build, "")

    async def run(self) -> Finished:
        self._user.progress("Configuring")
        await asyncio.to_thread(self._prepare)
        products = ConfigureProducts(self._shadow)
        await asyncio.to_thread(products.set_aside)
        done = await self._configure_with_downloads()
        await asyncio.to_thread(products.put_back, configured=done.ok)
        if done.ok:
            self._stamp.touch()
        return done

    async def _configure_with_downloads(self) -> Finished:
        # Connected, FetchContent would check each download again, and fail without a network.
        disconnected = self._downloads() == {True}
        done = await self._configure(disconnected=disconnected)
        if not done.ok and disconnected and False in self._downloads():
            done = await self._configure(disconnected=False)
        if not done.ok and self._shadow.mode == "bound" and NETWORK_FAILURE.search(done.output):
            if not await self._user.confirm(
                "Configuring this project downloads files. Let it use the network?"
            ):
                raise AirError(
                    "Configuring this project downloads files, and the sandbox has no network. "
                    "Configure it once yourself, or answer yes when Air asks."
                )
            done = await self._configure(disconnected=False, network=True)
        return done

    def _prepare(self) -> None:
        """Each configure starts from the user's settings, not from what an earlier candidate cached."""
        shadow, user_cache = self._shadow, self._recipe.user_cache
        own = read_text(shadow.copied_build / CACHE)
        if user_cache and own is None:
            seed.seed_build_directory(user_cache, shadow)
        text = seed.seeded_cache(user_cache, shadow) if user_cache else own and seed.without_options(own)
        if text:
            (shadow.copied_build / CACHE).unlink(missing_ok=True)
            (shadow.copied_build / CACHE).write_bytes(encode(text))
        file_api.request(shadow.copied_build)

    async def _configure(self, *, disconnected: bool, network: bool = False) -> Finished:
        recipe, cache = self._recipe, self.cache()
        # Spelled another way than in the cache, a directory would change every command.
        source_dir = cache.get("CMAKE_HOME_DIRECTORY") or str(self._shadow.source_dir)
        build_dir = cache.get("CMAKE_CACHEFILE_DIR") or str(self._shadow.build_dir)
        argv = [recipe.cmake, "-S", source_dir, "-B", build_dir, "--no-warn-unused-cli"]
        argv += ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *recipe.options]
        if self._downloads():
            argv += [f"-DFETCHCONTENT_FULLY_DISCONNECTED={'ON' if disconnected else 'OFF'}"]
        if recipe.preset:
            argv += ["--preset", recipe.preset.name]
        if not cache.get("CMAKE_GENERATOR") and not (recipe.preset and recipe.preset.generator):
            argv += ["-G", os.environ.get("CMAKE_GENERATOR") or _available_generator()]
        is_offline = self._shadow.mode == "bound" and not network
        return await self._shadow.run(
            argv,
            timeout=self._limits.build_seconds,
            env={**build_environment(self._shadow, network=network), **(_NO_WAY_OUT if is_offline else {})},
            network=network,
        )

    def _downloads(self) -> set[bool]:
        """For the dependencies that FetchContent is known to provide: whether each is there."""
        cache, prefix = self.cache(), "FETCHCONTENT_SOURCE_DIR_"
        base = self._shadow.outside(Path(cache.get("FETCHCONTENT_BASE_DIR")))
        return {
            bool(value) or any((base / f"{name.removeprefix(prefix).lower()}-src").glob("*"))
            for name, value in cache.values.items()
            if name.startswith(prefix)
        }


def _available_generator() -> str:
    if shutil.which("ninja") or shutil.which("ninja-build"):
        return "Ninja"
    if shutil.which("make") or shutil.which("gmake"):
        return "Unix Makefiles"
    raise AirError("Neither Ninja nor Make is installed, and CMake needs one of them to build.")
