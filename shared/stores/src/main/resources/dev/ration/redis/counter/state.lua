-- Reads a counter for a flush, or merges its account's figures into it. Safe to repeat.
-- KEYS: the counter, the set of changed counters, the mark of its subject's erasure.
-- ARGV: 'read', 'adopt' or 'flushed'; the time; and for the last two, a clean counter's life (0: a moment) and a CounterState.
-- To adopt, also when the account was asked for.
-- Answers what is lent and then the counter's own CounterState, or nothing if there is no counter.
local key, changedKey, action, now, cleanLife = KEYS[1], KEYS[2], ARGV[1], ARGV[2], ARGV[3]
local MOST_UNDONE = 2 ^ 52

local counter = fetch(key)
local isNew = not counter
if isNew and action ~= 'adopt' then
  redis.call('ZREM', changedKey, key)
  return {}
end
counter = counter or blank()
local erasedFor = isNew and redis.call('PTTL', KEYS[3]) or 0
if erasedFor > 0 then
  counter.calm = now + erasedFor
  counter.till = -counter.calm
end

-- Charges that were taken back between two flushes leave no trace. Only a fall below what a flush saw is 'undone'.
local count = counter.used - counter.apart
local fall = math.max(0, counter.seen - count)
if fall > MOST_UNDONE - counter.undone then
  counter.generation, counter.undone = counter.generation + 1, 0
else
  counter.undone = counter.undone + fall
end

if action ~= 'read' then
  -- An account that was read before its subject's erasure would bring the usage back.
  local gone = erasedFor > 0 and tonumber(ARGV[11]) < tonumber(redis.call('GET', KEYS[3]))
  local booked = { ends = tonumber(ARGV[10]) }
  for i, name in ipairs({ 'generation', 'count', 'undone', 'apart', 'grace', 'version' }) do
    booked[name] = gone and 0 or tonumber(ARGV[3 + i])
  end
  if isNew or booked.generation > counter.generation then
    counter.generation, count, counter.undone = booked.generation, booked.count, booked.undone
  elseif booked.generation == counter.generation then
    -- Each running total takes the higher of the two, which mends a counter that went backwards.
    local moreUndone = booked.undone - counter.undone
    local moreAdded = booked.count - count + moreUndone
    count = count + math.max(0, moreAdded) - math.max(0, moreUndone)
    counter.undone = math.max(counter.undone, booked.undone)
  end
  if booked.version >= counter.version then
    counter.apart, counter.grace, counter.version = booked.apart, booked.grace, booked.version
    counter.booked = booked.count
  end
  counter.used, counter.ends = count + counter.apart, booked.ends

  if action == 'flushed' then
    local equal = counter.generation == booked.generation and count == booked.count and counter.undone == booked.undone
    if equal and counter.lent == 0 then
      counter.state = CLEAN
      redis.call('ZREM', changedKey, key)
    else
      counter.state = CHANGED
      redis.call('ZADD', changedKey, now, key)
    end
  end
end

counter.seen = count
store(key, counter)
-- Only a charge earns a counter a long life: reading it again prolongs nothing.
if action == 'flushed' and counter.state ~= CLEAN then
  redis.call('PEXPIRE', key, CHANGED_LIFE)
elseif action == 'flushed' or isNew then
  redis.call('PEXPIRE', key, (cleanLife == '0' or not isNew and counter.version == 0) and COPY_LIFE or cleanLife)
end
return {
  counter.lent,
  counter.generation, count, counter.undone, counter.apart, counter.grace, counter.version, counter.ends,
  counter.booked,
}
