-- Adds to each key its argument, and answers the totals.
local totals = {}
for i, key in ipairs(KEYS) do
  totals[i] = redis.call('INCRBY', key, ARGV[i])
end
return totals
