-- Drives `loopweave lsp` from Neovim, for editor.test. Quits with status 0 only if it reaches its end.
local published
local client = vim.lsp.start_client({
  cmd = { "loopweave", "lsp" },
  flags = { debounce_text_changes = 0 },
  handlers = {
    ["textDocument/publishDiagnostics"] = function(_, result) published = result.diagnostics end,
    ["window/showMessage"] = function() end,
    ["window/showDocument"] = function() return { success = true } end,
  },
})

local function diagnosticsAfter(change)
  published = nil
  change()
  assert(vim.wait(60000, function() return published ~= nil end, 5), "no diagnostics came")
  return published
end

local function attach() vim.lsp.buf_attach_client(0, client) end

local function setPragma(text)
  return diagnosticsAfter(function() vim.api.nvim_buf_set_lines(0, 2, 3, true, { text }) end)
end

local function ask(method, parameters)
  parameters.textDocument = vim.lsp.util.make_text_document_params()
  local answer = vim.lsp.buf_request_sync(0, method, parameters, 60000)[client]
  assert(not answer.error, vim.inspect(answer))
  return answer.result
end

local function actions()
  local start = { line = 2, character = 0 }
  return ask("textDocument/codeAction", { range = { start = start, ["end"] = start }, context = { diagnostics = {} } })
end

local function completions(text)
  setPragma(text)
  local labels = {}
  for _, item in ipairs(ask("textDocument/completion", { position = { line = 2, character = #text } }).items) do
    labels[item.label] = true
  end
  return labels
end

-- A refusal, with its notes at columns that count UTF-16 units.
local refusal = diagnosticsAfter(attach)[1]
assert(refusal.severity == 1 and refusal.range.start.line == 2 and refusal.range.start.character == 14)
assert(#vim.tbl_filter(function(note)
  return vim.deep_equal(note.location.range.start, { line = 5, character = 16 })
end, refusal.relatedInformation) == 1, vim.inspect(refusal))

-- A quick fix. The size comes from compile_commands.json.
assert(#setPragma("#pragma weave /* 😀 */ spilt(x, TILE)") == 1)
local fix = actions()[1]
assert(#diagnosticsAfter(function() vim.lsp.util.apply_workspace_edit(fix.edit, "utf-16") end) == 0)
assert(vim.fn.getline(3) == "#pragma weave /* 😀 */ split(x, TILE)")

assert(ask("textDocument/hover", { position = { line = 2, character = 3 } }).contents.value:find("for xo"))

local show = actions()[1].command
local shown = vim.fn.readfile(vim.uri_to_fname(ask("workspace/executeCommand", show).uri))
assert(table.concat(shown):find("xo") and not table.concat(shown):find("pragma weave"))

assert(completions("#pragma weave ").vectorize)
local names = completions("#pragma weave split(x, 2) unroll(")
assert(names.xo and names.xi and names.y and names.g and not names.split, vim.inspect(names))

-- Broken code does not stop it.
local broken = diagnosticsAfter(function()
  vim.api.nvim_buf_set_lines(0, 2, 3, true, { "int broken = (;", "#pragma weave split(x, 2)" })
end)
assert(#broken == 1 and broken[1].message:find("not checked until this compiles"))
assert(#setPragma("") == 0)

-- A header takes the flags of a source near it.
local inHeader = diagnosticsAfter(function()
  vim.cmd("hide edit header.h")
  attach()
end)
assert(#inHeader == 1 and inHeader[1].message:find("'k'"), vim.inspect(inHeader))

vim.cmd("quitall!")
