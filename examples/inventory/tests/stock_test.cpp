#undef NDEBUG
#include <cassert>

#include "stock.h"

int main() {
    const std::vector<Item> items{{"bolt", 40}, {"hinge", 2}};
    assert(total_quantity(items) == 42);
    assert(label(*scarcest(items)) == "hinge x2");
}
