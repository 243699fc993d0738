-- One write to one shard. Redis does not undo a script that fails, so all that can refuse comes before the first change.
--
-- KEYS: the mark, the index, a key for each guard, a key for each change, and a snapshot's three (see snapshot.go)
-- ARGV: the record, the length of a key up to its tag's end, a value for each guard and change,
--       and last the orders: for each key a letter that says what to do, and a size or an offset in 4 bytes
--
-- It returns -1 once the changes are made, the index of a guard that does not hold, or a mark that is not the record.
local call = redis.call ---@type fun(...: string|integer): any
local keys, args = KEYS, ARGV ---@type string[], string[]
local orders, entryAt = args[#args], args[2] + 1

local last, changed, past = #keys - 3, keys[#keys - 1], keys[#keys]

local found = call('MGET', keys[1], keys[last + 1]) ---@type (string|false)[]
local mark, lease = found[1] or '', found[2]
if mark ~= args[1] then return mark end
call('ZCARD', keys[2]) -- fails if it is not a sorted set
if not lease then
  call('DEL', changed, past) -- a snapshot that was cut short leaves them
elseif lease:sub(1, 4) == 'hold' then
  return redis.error_reply('BUSY a backup is starting')
end

local EQUALS, PART, SIZE, PUT, APPEND, DELETE = ('=^#pad'):byte(1, 6)
local added, removed = {}, {} ---@type string[], string[]
for i = 3, last do
  local key, arg = keys[i], args[i]
  local letter, number = struct.unpack('>BI4', orders, 5 * (i - 3) + 1) ---@type integer, integer
  if lease and letter ~= SIZE and letter ~= EQUALS and letter ~= PART then
    local name = key:sub(entryAt)
    if call('ZADD', changed, 0, name) == 1 then
      call('ZADD', past, 0, struct.pack('>I4', #name) .. name .. '=' .. (call('GET', key) or ''))
    end
  end
  if letter == APPEND then
    if call('APPEND', key, arg) == #arg then added[#added + 1] = key:sub(entryAt) end
  elseif letter == SIZE then
    if call('STRLEN', key) ~= number then return i - 3 end
  elseif letter == EQUALS then
    if (call('GET', key) or '') ~= arg then return i - 3 end
  elseif letter == PART then
    if #arg > 0 and call('GETRANGE', key, number, number + #arg - 1) ~= arg then return i - 3 end
  elseif letter == PUT then
    call('SET', key, arg)
    added[#added + 1] = key:sub(entryAt)
  elseif letter == DELETE then
    if call('DEL', key) == 1 then removed[#removed + 1] = key:sub(entryAt) end
  else -- replace the start
    local value = arg .. call('GETRANGE', key, number, '-1')
    if value ~= '' then
      call('SET', key, value)
      if number == 0 then added[#added + 1] = key:sub(entryAt) end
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
