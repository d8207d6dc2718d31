-- Turns "(9.1)", "Figure 9.1", "Table 9.1" and "chapter 9" into links, where their target exists.

local targets = {}

local collect = {
  Math = function(math)
    local tag = math.text:match("\\tag{(.-)}")
    if tag then
      assert(not targets["equation-" .. tag], "two equations have the number " .. tag)
      targets["equation-" .. tag] = true
    end
  end,
  Div = function(div)
    local kind = div.classes:includes("plot") and "figure" or "table"
    if div.attributes.number then targets[kind .. "-" .. div.attributes.number] = true end
  end,
  Header = function(header) targets[header.identifier] = header.level == 1 end,
}

local function link(text, target)
  return pandoc.Link(pandoc.Str(text), "#" .. target, "", { class = "reference" })
end

local function named(word, space, number)
  if not (number and word.t == "Str" and number.t == "Str") then return end
  if space.t ~= "Space" and space.t ~= "SoftBreak" then return end
  local before, kind = word.text:match("^(%(?)(%a+)$")
  local value, after = number.text:match("^(%d+%.%d+%l?)(.*)$")
  if not value then value, after = number.text:match("^(%d+)(.*)$") end
  if kind and value and targets[kind:lower() .. "-" .. value] then
    local shown = link(kind .. "\u{a0}" .. value, kind:lower() .. "-" .. value)
    return { pandoc.Str(before), shown, pandoc.Str(after) }
  end
end

local function equation(word)
  if word.t ~= "Str" then return end
  local before, tag, after = word.text:match("^(.-)%((%d+%.%d+)%)(.*)$")
  if tag and targets["equation-" .. tag] then
    return { pandoc.Str(before), link("(" .. tag .. ")", "equation-" .. tag), pandoc.Str(after) }
  end
end

local connect = {
  Inlines = function(inlines)
    local result, i = pandoc.Inlines({}), 1
    while i <= #inlines do
      local phrase = named(inlines[i], inlines[i + 1], inlines[i + 2])
      result:extend(phrase or equation(inlines[i]) or { inlines[i] })
      i = i + (phrase and 3 or 1)
    end
    return result
  end,
}

return { collect, connect }
