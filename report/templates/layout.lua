-- Lays out what notebooks hold (code, outputs, boxes, numbered equations) for HTML or for Typst.

local is_html = FORMAT == "html"
local boxes = { ["Question."] = "question", ["Answer."] = "answer", ["Check."] = "check",
                ["Note."] = "note" }

local function raw(text) return pandoc.RawBlock(FORMAT, text) end
local function raw_inline(text) return pandoc.RawInline(FORMAT, text) end
local function wrapped(before, blocks, after)
  return pandoc.Blocks({ raw(before) }):extend(blocks):extend({ raw(after) })
end

-- pandoc would drop raw TeX without a word.
local function refuse_tex(element)
  if element.format == "tex" then error("TeX outside $…$ or $$…$$: " .. element.text, 0) end
end

local outputs = {
  RawBlock = refuse_tex,
  RawInline = refuse_tex,
  CodeBlock = function(block)
    if block.classes:includes("output") then
      return pandoc.read(block.text, "html-native_divs").blocks
    elseif block.classes:includes("cell") then
      return is_html and wrapped("<details><summary>Code</summary>", { block }, "</details>") or {}
    end
  end,
}

local function captioned(div, kind)
  local number, content = div.attributes.number, div.content[1]
  local caption = pandoc.utils.blocks_to_inlines({ table.unpack(div.content, 2) })
  local name, id = kind == "plot" and "Figure" or "Table", ""
  if kind == "plot" then
    local spoken = caption:walk({ Math = function(m) return pandoc.Str((m.text:gsub("[\\{}]", " "))) end })
    local alt = #caption > 0 and pandoc.utils.stringify(spoken) or "A figure"
    content = pandoc.Plain({ pandoc.Image(pandoc.Str(alt), content.content[1].src) })
  end
  if number ~= "" then
    id = name:lower() .. "-" .. number
    caption = pandoc.Inlines({ pandoc.Strong(name .. " " .. number .. "."), pandoc.Space() }):extend(caption)
  end
  if is_html then
    local legend = wrapped("<figcaption>", { pandoc.Plain(caption) }, "</figcaption>")
    local body = kind == "plot" and pandoc.Blocks({ content }):extend(legend) or legend:extend({ content })
    return wrapped(id == "" and "<figure>" or '<figure id="' .. id .. '">', body, "</figure>")
  end
  local mark = id == "" and "" or "#metadata(none) <" .. id .. ">"
  return wrapped("#" .. kind .. "([" .. mark .. "])[", { pandoc.Plain(caption), raw("]["), content }, "]")
end

local layout = {
  -- A sentence that leads into an equation stays on its page.
  Blocks = function(blocks)
    if is_html then return end
    for i = 2, #blocks do
      local lead, shown = blocks[i - 1], blocks[i].t == "Para" and blocks[i].content[1]
      if lead.t == "Para" and shown and shown.mathtype == "DisplayMath" then
        blocks[i - 1] = pandoc.Div(lead, { ["typst:sticky"] = "true", ["typst:width"] = "100%" })
      end
    end
    return blocks
  end,
  BlockQuote = function(quote)
    local first = quote.content[1] and quote.content[1].content and quote.content[1].content[1]
    local kind = first and first.t == "Strong" and boxes[pandoc.utils.stringify(first)]
    if not kind then return end
    return is_html and pandoc.Div(quote.content, { class = kind })
      or wrapped("#" .. kind .. "[", quote.content, "]")
  end,
  Div = function(div)
    if div.classes:includes("screen") then return is_html and div.content or {} end
    for _, kind in ipairs({ "plot", "tabular" }) do
      if div.classes:includes(kind) then return captioned(div, kind) end
    end
  end,
  Table = function(element)
    if is_html then return pandoc.Div({ element }, { class = "scroll" }) end
    element.classes:insert("typst:no-figure")
    for _, column in ipairs(element.colspecs) do
      if column[1] == "AlignDefault" then column[1] = "AlignLeft" end
    end
    return element
  end,
  Span = function(span)
    local colour = (span.attributes.style or ""):match("color: ?(#%x+)")
    if is_html then return end
    if span.classes:includes("number") then
      return raw_inline("#chapter-number[" .. pandoc.utils.stringify(span) .. "]")
    elseif colour then
      span.attributes["typst:text:fill"] = 'rgb("' .. colour .. '")'
      return span
    end
  end,
}

local mathematics = {
  Math = function(math)
    local tag = math.text:match("\\tag{(.-)}")
    if is_html then
      local shown = math.mathtype == "DisplayMath"
      local source = pandoc.Str((shown and "\\[%s\\]" or "\\(%s\\)"):format(math.text))
      local class = shown and "math display" or "math inline"
      return pandoc.Span(source, { id = tag and "equation-" .. tag or "", class = class })
    elseif tag then
      math.text = math.text:gsub("\\tag{.-}", "")
      return { raw_inline('#numbered("' .. tag .. '")['), math, raw_inline("<equation-" .. tag .. ">]") }
    end
  end,
}

return { outputs, layout, mathematics }
