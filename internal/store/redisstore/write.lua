-- One write to one shard. Redis does not undo a script that fails, so all that can refuse comes before the first change.
--
-- KEYS: the mark, the index, a key for each guard, a key for each change
-- ARGV: the record, the length of a key up to its tag's end, an argument for each of those other keys,
--       and last a letter for each, which says what to do
--
-- It returns -1 once the changes are made, the index of a guard that does not hold, or a mark that is not the record.
local call = redis.call ---@type fun(...: string|integer): any
local keys, args = KEYS, ARGV ---@type string[], string[]
local letters, entryAt = args[#args], args[2] + 1

local mark = call('GET', keys[1]) or ''
if mark ~= args[1] then return mark end
call('ZCARD', keys[2]) -- fails if it is not a sorted set

local EQUALS, STARTS, SIZE, PUT, APPEND, DELETE = ('=^#pad'):byte(1, 6)
local added, removed = {}, {} ---@type string[], string[]
for i = 3, #keys do
  local key, arg, letter = keys[i], args[i], letters:byte(i - 2)
  if letter == APPEND then
    if call('APPEND', key, arg) == #arg then added[#added + 1] = key:sub(entryAt) end
  elseif letter == SIZE then
    if call('STRLEN', key) ~= tonumber(arg) then return i - 3 end
  elseif letter == EQUALS then
    if (call('GET', key) or '') ~= arg then return i - 3 end
  elseif letter == STARTS then
    if #arg > 0 and call('GETRANGE', key, '0', #arg - 1) ~= arg then return i - 3 end
  elseif letter == PUT then
    call('SET', key, arg)
    added[#added + 1] = key:sub(entryAt)
  elseif letter == DELETE then
    if call('DEL', key) == 1 then removed[#removed + 1] = key:sub(entryAt) end
  else -- replace the start: the argument is ten digits for the old one's size, and then the new one
    local value = arg:sub(11) .. call('GETRANGE', key, tonumber(arg:sub(1, 10)), '-1')
    if value ~= '' then
      call('SET', key, value)
    elseif call('DEL', key) == 1 then
      removed[#removed + 1] = key:sub(entryAt)
    end
  end
end

-- unpack takes under 8,000 values.
for from = 1, #added, 1000 do
  local members = {} ---@type string[]
  for i = from, math.min(from + 999, #added) do
    members[#members + 1], members[#members + 2] = '0', added[i]
  end
  call('ZADD', keys[2], unpack(members))
end
for from = 1, #removed, 1000 do
  call('ZREM', keys[2], unpack(removed, from, math.min(from + 999, #removed)))
end
return -1
