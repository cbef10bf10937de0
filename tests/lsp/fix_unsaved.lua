-- Puts its argument on line 4 of main.cpp, unsaved, picks "Fix build error", and prints the outcome as JSON.
local root = vim.fn.getcwd()
local messages = {}

local function wait_for(what, condition)
  assert(vim.wait(120000, condition, 10), 'Still waiting for ' .. what .. ': ' .. vim.inspect(messages))
end

vim.lsp.config('air_lsp', {
  cmd = { 'air-lsp' },
  filetypes = { 'cpp', 'cmake' },
  root_dir = root,
  handlers = {
    ['window/showMessage'] = function(_, params)
      table.insert(messages, params.message)
    end,
    ['window/showMessageRequest'] = function()
      return vim.NIL
    end,
  },
})
vim.lsp.enable('air_lsp')
vim.cmd.edit('main.cpp')
wait_for('the server', function()
  return #vim.lsp.get_clients({ bufnr = 0 }) == 1
end)
local client = vim.lsp.get_clients({ bufnr = 0 })[1]

vim.api.nvim_buf_set_lines(0, 3, 4, true, { arg[1] })
local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end
client:exec_cmd({ title = 'Build', command = 'air.build' })
wait_for('the build', function()
  return #messages == 1 and #errors() > 0
end)

vim.api.nvim_win_set_cursor(0, { errors()[1].lnum + 1, 0 })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title == 'Fix build error'
  end,
})
wait_for('the outcome', function()
  return #messages == 2
end)
wait_for('the error to go', function()
  return #errors() == 0
end)

client:stop()
wait_for('the server to stop', function()
  return vim.lsp.get_client_by_id(client.id) == nil
end)
local unsaved = {}
for _, buffer in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
  local lines = vim.api.nvim_buf_get_lines(buffer.bufnr, 0, -1, true)
  unsaved[vim.fs.basename(buffer.name)] = table.concat(lines, '\n') .. '\n'
end
io.stdout:write(vim.json.encode({ unsaved = unsaved, encoding = client.offset_encoding, outcome = messages[2] }))
