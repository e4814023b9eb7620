-- What a string pattern will cost, known before Lua's matcher starts, since nothing can stop that.
--
-- Lua still does every match, so results and errors are its own. Most patterns have a `ceiling`
-- that is low enough. For the rest, `rehearse` tries the same choices in the same order and counts.

local byte, char, find, gsub = string.byte, string.char, string.find, string.gsub
local match, rep, sub = string.match, string.rep, string.sub

local MAX_REMEMBERED_FAILURES = 20000
local SHORT_RUN = 32 -- bytes
local WORTH_REMEMBERING = 200 -- steps

-- Reading a pattern into items. One that takes a byte has a `class`, and may have a `repeats`.

local function class_at(pattern, at)
  local first = sub(pattern, at, at)
  if first ~= "[" then return match(pattern, first == "%" and "^.." or "^.", at) end
  local last = sub(pattern, at + 1, at + 1) == "^" and at + 2 or at + 1
  repeat -- the first member may be a ]
    last = last + (sub(pattern, last, last) == "%" and 2 or 1)
    if last > #pattern then return nil end
  until sub(pattern, last, last) == "]"
  return sub(pattern, at, last)
end

local members = {
  __index = function(set, code) -- `code` is nil past the end of the text
    if not code then return false end
    set[code] = find(char(code), set.class) ~= nil
    return set[code]
  end,
}

local function class_item(kind, class)
  -- Escaped, so that it means the same in a pattern of its own.
  if find(class, "^[$^*+?-]$") then class = "%" .. class end
  local has = setmetatable({ class = class }, members)
  return { kind = kind, class = class, weight = #class, has = has }
end

-- The item and its length, or nothing where Lua will raise an error.
local function item_at(pattern, at, captures)
  local first, two = sub(pattern, at, at), sub(pattern, at, at + 1)
  if first == "(" then
    captures[#captures + 1] = "open"
    return { kind = "open", capture = #captures, is_position = two == "()" }, 1
  elseif first == ")" then
    for capture = #captures, 1, -1 do
      if captures[capture] == "open" then
        captures[capture] = "closed"
        return { kind = "close", capture = capture }, 1
      end
    end
  elseif two == "$" then
    return { kind = "finish" }, 1
  elseif two == "%b" then
    local opener, closer = byte(pattern, at + 2, at + 3)
    if closer then return { kind = "balance", opener = opener, closer = closer }, 4 end
  elseif two == "%f" then
    local class = sub(pattern, at + 2, at + 2) == "[" and class_at(pattern, at + 2)
    if class then return class_item("frontier", class), 2 + #class end
  elseif find(two, "^%%%d") then
    local capture = tonumber(sub(two, 2))
    if captures[capture] == "closed" then return { kind = "again", capture = capture }, 2 end
  else
    local class = class_at(pattern, at)
    if not class then return end
    local item = class_item("byte", class)
    item.repeats = match(pattern, "^[*+?-]", at + #class)
    return item, #class + (item.repeats and 1 or 0)
  end
end

local every_byte
local function are_disjoint(class, other)
  if not every_byte then
    every_byte = ""
    for code = 0, 255 do every_byte = every_byte .. char(code) end
  end
  local _, in_all = gsub(every_byte, class, "")
  local _, outside_other = gsub(gsub(every_byte, other, ""), class, "")
  return in_all == outside_other
end

local function needs_a_byte(item)
  return item.kind == "byte" and (not item.repeats or item.repeats == "+")
end

-- Notes on each item how much of it can be undone, which depends on the items after it.
local function analyse(items)
  local rest_always_matches, rest_matches_at_end, follower = true, true, nil
  for position = #items, 1, -1 do
    local item = items[position]
    if item.kind ~= "open" and item.kind ~= "close" then
      local is_optional = item.repeats and item.repeats ~= "+"
      item.follower, item.is_final = follower, rest_always_matches
      -- If no byte of a run can start what follows, only the whole run is worth trying.
      item.is_whole = item.repeats and follower
        and (follower.kind == "finish" or are_disjoint(item.class, follower.class))
      local reaches_end = is_optional and item.repeats ~= "?" and item.class == "."
      rest_always_matches = is_optional and rest_always_matches
        or reaches_end and rest_matches_at_end
      rest_matches_at_end = rest_matches_at_end and (is_optional or item.kind == "finish")
      follower = (needs_a_byte(item) or item.kind == "finish") and item or nil
    end
  end
  items.opening = follower and follower.class
end

local function read(pattern)
  pattern = match(pattern, "^%Z*") -- a zero byte ends it
  local items, captures, at = {}, {}, 1
  while at <= #pattern do
    local item, length = item_at(pattern, at, captures)
    items[#items + 1] = item or { kind = "malformed" }
    if not item then break end
    items.refers_back = items.refers_back or item.kind == "again"
    at = at + length
  end
  analyse(items)
  return items
end

-- The most steps that finding every match can take. Given the text, it looks for long runs there,
-- which gives a lower ceiling, and adds the cost of looking.
local function ceiling(items, length, is_anchored, text)
  local each_try, once = 1, 0
  for position = #items, 1, -1 do
    local item = items[position]
    local weight, run = item.weight or 1, length + 1
    if item.kind == "balance" or item.kind == "again" then
      each_try = each_try + run
    elseif not item.repeats then
      each_try = each_try + weight
    elseif item.repeats == "?" then
      each_try = each_try * (item.is_final and 1 or 2) + weight
    elseif item.is_final then -- the bytes of a match that is certain are read by no other try
      each_try, once = each_try + weight, once + run * weight
    else
      if text and item.class ~= "." and run > SHORT_RUN then
        once = once + run * weight * SHORT_RUN / 2
        if not find(text, rep(item.class, SHORT_RUN)) then run = SHORT_RUN end
      end
      local undoing = item.is_whole and (item.follower.weight or 1) or each_try
      each_try = run * (weight + undoing) + (item.is_whole and each_try or 0)
    end
  end
  return each_try * (is_anchored and 1 or length + 1) + once
end

-- The rehearsal. Positions count from 1, and a match is known by the position after it.

local items, text, spend
local steps, moves -- those that Lua's matcher will take, and those taken here
local starts, stops, failures, remembered, is_malformed
local walk

local function run_end(item, at)
  if item.class == "." then return #text + 1 end
  item.run = item.run or "^" .. item.class .. "*()"
  return match(text, item.run, at)
end

local function may_follow(follower, at)
  if not follower then return true end
  if follower.kind == "finish" then return at > #text end
  return follower.has[byte(text, at)]
end

local function longest_first(item, position, at, least)
  local last = run_end(item, at)
  steps = steps + (last - at) * item.weight
  for stop = last, at + least, -1 do
    local found = walk(position + 1, stop)
    if found then return found end
    if item.is_whole then
      steps = steps + (last - at) * (item.follower.weight or 1)
      return nil
    end
  end
end

local function shortest_first(item, position, at)
  local follower = item.follower
  local weight = item.weight + (follower and follower.weight or 1)
  while true do
    if follower and item.class == "." then
      local next_chance = follower.class and find(text, follower.class, at) or #text + 1
      steps, at = steps + (next_chance - at) * weight, next_chance
    end
    local found = may_follow(follower, at) and walk(position + 1, at)
    if found then return found end
    if not item.has[byte(text, at)] then return nil end
    steps, moves, at = steps + weight, moves + 1, at + 1
  end
end

local TRY = {}

function TRY.byte(item, position, at)
  local repeats = item.repeats
  if repeats == "-" then return shortest_first(item, position, at) end
  if repeats == "*" then return longest_first(item, position, at, 0) end
  if repeats == "+" then return longest_first(item, position, at, 1) end
  local found = item.has[byte(text, at)] and walk(position + 1, at + 1)
  return found or repeats == "?" and walk(position + 1, at)
end

function TRY.open(item, position, at)
  starts[item.capture] = not item.is_position and at
  return walk(position + 1, at)
end

function TRY.close(item, position, at)
  stops[item.capture] = at
  return walk(position + 1, at)
end

function TRY.again(item, position, at)
  local start = starts[item.capture]
  if not start then return nil end
  local length = stops[item.capture] - start
  steps = steps + length
  local is_same = sub(text, start, start + length - 1) == sub(text, at, at + length - 1)
  return is_same and walk(position + 1, at + length)
end

function TRY.balance(item, position, at)
  if byte(text, at) ~= item.opener then return nil end
  local depth, last = 1, at
  while depth > 0 and last < #text do
    last = last + 1
    local code = byte(text, last)
    depth = depth + (code == item.closer and -1 or code == item.opener and 1 or 0)
  end
  steps, moves = steps + last - at, moves + (last - at) / 4
  return depth == 0 and walk(position + 1, last + 1)
end

function TRY.frontier(item, position, at)
  local before, here = at > 1 and byte(text, at - 1) or 0, byte(text, at) or 0
  return not item.has[before] and item.has[here] and walk(position + 1, at)
end

function TRY.finish(_, _, at)
  return at > #text and at
end

function TRY.malformed(_, _, at)
  is_malformed = true
  return at
end

local paid_steps
local function pay()
  spend(steps - paid_steps, moves)
  paid_steps, moves = steps, 0
end

-- Lua fails again and again at one item and place. Here the cost of failing is looked up.
function walk(position, at)
  local item = items[position]
  if not item then return at end
  steps, moves = steps + (item.weight or 1), moves + 1
  if moves > 1000 or steps > paid_steps + 1e6 then pay() end
  if not item.repeats or items.refers_back then return TRY[item.kind](item, position, at) end
  local key, steps_before = at * #items + position, steps
  if failures[key] then
    steps = steps + failures[key]
    return nil
  end
  local found = TRY.byte(item, position, at)
  local cost = steps - steps_before
  if not found and cost > WORTH_REMEMBERING and remembered < MAX_REMEMBERED_FAILURES then
    failures[key], remembered = cost, remembered + 1
  end
  return found
end

-- Looks for up to `wanted` matches from `at`, and returns their count and the last one's bounds.
-- `on_work` is told of steps and moves as they are taken, and raises an error to end the search.
local function rehearse(pattern_items, subject, at, is_anchored, wanted, on_work)
  items, text, spend = pattern_items, subject, on_work
  steps, paid_steps, moves, remembered = 0, 0, 0, 0
  starts, stops, failures, is_malformed = {}, {}, {}, false
  local count, first, last = 0, nil, nil
  while count < wanted and at <= #text + 1 and not is_malformed do
    if items.opening and not is_anchored then
      local next_chance = find(text, items.opening, at) or #text + 1
      steps, at = steps + (next_chance - at) * #items.opening, next_chance
    end
    local found = walk(1, at)
    if found then count, first, last = count + 1, at, found - 1 end
    if is_anchored then break end
    at = found and found > at and found or at + 1
  end
  pay()
  text, failures = nil, nil
  return count, first, last
end

return { SHORT_RUN = SHORT_RUN, read = read, ceiling = ceiling, rehearse = rehearse }
