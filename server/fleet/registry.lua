-- The registry: who owns each room, and the room's last checkpoint. Redis runs each operation whole,
-- and that is all the agreement that a fleet needs.
--
-- ARGV is an operation, the id of the calling node, and the operation's own arguments. Nodes of
-- different releases each run their own copy of this script, so keys and fields are only added.
-- Of the stored names, `strain` is a load level, a `shelf` is a pool of rooms for quick play, and
-- `settled` is when the grace period after a loss of data ends.
--
--   carom:fleet             hash  clock, wall (the time of day at that reading), settled, probe
--   carom:nodes             zset  id -> when its lease on all of its rooms runs out
--   carom:node:ID           hash  redirect, phase, rooms, awake, capacity, strain, confirmed
--   carom:owned:ID          set   its rooms
--   carom:inbox:ID          set   those of them that it has yet to start
--   carom:unconfirmed:ID    set   those that it has yet to register again
--   carom:games:ID          hash  room -> its latest game, which the node writes without this script
--   carom:lost:ID           hash  room -> the epoch that was taken from it
--   carom:news:ID           set   those losses that it has yet to hear of
--   carom:room:NAME         hash  owner, epoch, scene, state, game, shelf, handed, declined:ID,
--                                 history, played
--   carom:parked            set   rooms with no owner
--   carom:listed, unlisted  hash  room -> its item in the room list
--   carom:shelf:KIND        zset  listed room -> free seats, for each clock and scene
--   carom:meeting:KIND      id    where quick play makes such rooms just now

local LEASE_MS = 3000 -- As in local.h.
local LATE_MS = 1000 -- No client is sent to a node that has been silent for this long.
local CLOCK_STEP_MS = 500
local RESERVATION_MS = 10000
local MEETING_MS = 2000
local DECLINE_MS = 30000
local MEMORY_MS = 24 * 3600 * 1000 -- For parked rooms, and for losses.
local MOVES_PER_HEARTBEAT, ARRIVALS_PER_HEARTBEAT, ARRIVAL_BYTES = 128, 32, 1000000
local LISTED_MAX = 5000
local GAPS_KEPT = 4

local call = redis.call
local me = ARGV[2]

-- Leases run on a clock that only heartbeats wind on, by at most a step each. So the time that
-- Redis spends stopped or out of everyone's reach costs nobody their rooms.
local time = call('TIME')
local wall = time[1] * 1000 + math.floor(time[2] / 1000)
local fleet = call('HMGET', 'carom:fleet', 'clock', 'wall', 'settled')
local now = (fleet[1] or 0) + math.max(0, math.min(wall - (fleet[2] or wall), CLOCK_STEP_MS))
local settled = tonumber(fleet[3])

-- Over `maxmemory`, Redis refuses a script's first write unless it is one that frees memory, and
-- allows all that follow. Rooms that exist must still be saved, moved and erased, so a deletion
-- goes first. Only new rooms are refused.
local is_full = type(redis.pcall('HSET', 'carom:fleet', 'probe', 1)) == 'table'
if is_full then call('HDEL', 'carom:fleet', 'probe') end

---- Nodes

local function lease_left(id)
  return (call('ZSCORE', 'carom:nodes', id) or -1) - now
end

local function is_responsive(id)
  return lease_left(id) > LEASE_MS - LATE_MS
end

local function redirect_to(id)
  return call('HGET', 'carom:node:' .. id, 'redirect')
end

local function renew()
  call('HSET', 'carom:fleet', 'clock', now, 'wall', wall, 'settled', settled)
  call('ZADD', 'carom:nodes', now + LEASE_MS, me)
end

local ready
local function ready_nodes()
  if ready then return ready end
  ready = {}
  for _, id in ipairs(call('ZRANGEBYSCORE', 'carom:nodes', now + LEASE_MS - LATE_MS, '+inf')) do
    local n = call('HMGET', 'carom:node:' .. id, 'phase', 'rooms', 'awake', 'capacity', 'strain')
    if n[1] == 'ready' then
      ready[#ready + 1] = {id = id, rooms = n[2] + 0, awake = n[3] + 0, capacity = n[4] + 0,
                           strain = n[5] + 0}
    end
  end
  return ready
end

-- The node of the lowest `rank`, which is nil for one that will not do. Of equals it is the
-- emptiest, but the caller has a head start, since staying saves its client a redirect.
local function choose(rank)
  local best, best_rank, best_share
  for _, node in ipairs(ready_nodes()) do
    local node_rank = rank(node)
    local share = (node.id == me and 0.9 * node.rooms - 1.5 or node.rooms) / node.capacity
    if node_rank and (not best or node_rank < best_rank or
                      (node_rank == best_rank and share < best_share)) then
      best, best_rank, best_share = node, node_rank, share
    end
  end
  return best
end

-- Counts a room at once, so that a burst between two heartbeats is spread too.
local function count_room(node)
  node.rooms, node.awake = node.rooms + 1, node.awake + 1
  call('HSET', 'carom:node:' .. node.id, 'rooms', node.rooms, 'awake', node.awake)
end

---- Rooms

local function find(name)
  local key = 'carom:room:' .. name
  local fields = call('HMGET', key, 'owner', 'epoch', 'shelf')
  -- A room has a shelf, if only an empty one, from its first checkpoint on.
  return {name = name, key = key, owner = fields[1], epoch = tonumber(fields[2]) or 0,
          shelf = fields[3], exists = fields[3] ~= false}
end

-- Epochs follow the time of day, so that they still rise after Redis has forgotten them.
local function next_epoch(room)
  return math.max(room.epoch + 1, wall)
end

local function unlist(room)
  if not room.exists then return end
  call('HDEL', room.shelf == '' and 'carom:unlisted' or 'carom:listed', room.name)
  call('ZREM', 'carom:shelf:' .. room.shelf, room.name)
end

-- Takes a room, with its latest game, out of all that its owner can write to.
local function release_owner(room)
  call('SREM', 'carom:parked', room.name)
  if not room.owner then return end
  local games = 'carom:games:' .. room.owner
  local game = call('HGET', games, room.name)
  -- An owner that never started this epoch can only have written of an earlier one.
  local is_started = call('SREM', 'carom:inbox:' .. room.owner, room.name) == 0
  if game and is_started then call('HSET', room.key, 'game', game) end
  call('HDEL', games, room.name)
  call('SREM', 'carom:owned:' .. room.owner, room.name)
  call('SREM', 'carom:unconfirmed:' .. room.owner, room.name)
end

-- The owner may still be running the room, and must never register it again.
local function note_loss(room)
  if not room.owner then return end
  call('HSET', 'carom:lost:' .. room.owner, room.name, room.epoch)
  call('SADD', 'carom:news:' .. room.owner, room.name)
  call('PEXPIRE', 'carom:lost:' .. room.owner, MEMORY_MS)
  call('PEXPIRE', 'carom:news:' .. room.owner, MEMORY_MS)
end

local function have_lost(room, epoch)
  return (call('HGET', 'carom:lost:' .. me, room.name) or -1) + 0 >= epoch
end

local function erase(room)
  unlist(room)
  release_owner(room)
  call('DEL', room.key)
end

-- A room's history is "MADE FROM-TO FROM-TO ...", in times of day: when it was made, and the gaps
-- between the last that Redis knew of one owner and the choice of the next. Nodes keep a copy,
-- since it is needed just when Redis has lost writes.
local function history_of(room)
  return call('HGET', room.key, 'history') or '0'
end

local function time_made(history)
  return tonumber(history:match('^%d+')) or 0
end

local function is_in_gap(history, moment)
  for from, to in history:gmatch('(%d+)-(%d+)') do
    if from + 0 < moment and moment < to + 0 then return true end
  end
  return false
end

local function note_gap(room, from)
  local parts = {}
  for part in history_of(room):gmatch('%S+') do parts[#parts + 1] = part end
  if #parts > GAPS_KEPT then table.remove(parts, 2) end
  parts[#parts + 1] = from .. '-' .. wall
  call('HSET', room.key, 'history', table.concat(parts, ' '))
end

-- Gives a room to the best node, or parks it. A running match is worth more than a CPU budget.
local function move(room)
  local node = choose(function(node)
    local declined = call('HGET', room.key, 'declined:' .. node.id)
    return node.rooms < node.capacity and (declined or 0) + 0 <= now and node.strain or nil
  end)
  unlist(room)
  release_owner(room)
  room.owner, room.epoch = node and node.id, next_epoch(room)
  call('HSET', room.key, 'epoch', room.epoch)
  if node then
    count_room(node)
    call('HSET', room.key, 'owner', node.id)
    call('SADD', 'carom:owned:' .. node.id, room.name)
    call('SADD', 'carom:inbox:' .. node.id, room.name)
  else
    call('HDEL', room.key, 'owner')
    call('SADD', 'carom:parked', room.name)
    if call('PTTL', room.key) < 0 then call('PEXPIRE', room.key, MEMORY_MS) end
  end
end

local function take_over(room)
  local confirmed = room.owner and call('HGET', 'carom:node:' .. room.owner, 'confirmed')
  note_gap(room, math.max(room.epoch, tonumber(confirmed) or 0))
  note_loss(room)
  move(room)
end

-- {name, epoch, scene, state, game, whether it was handed over just now, history}
local function checkpoint(room)
  local parts = call('HMGET', room.key, 'scene', 'state', 'game', 'handed')
  local is_seamless = parts[4] and wall - parts[4] < LATE_MS
  return {room.name, room.epoch, parts[1] or '', parts[2] or '', parts[3] or '',
          is_seamless and 1 or 0, history_of(room)}
end

-- {name, the epoch that is over, the redirect}. That is empty if there is none to give, and nil if
-- the room has ended.
local function loss(room, epoch)
  return {room.name, epoch, room.exists and (room.owner and redirect_to(room.owner) or '')}
end

---- Checkpoints

-- Whether the caller's copy of a room wins over the stored one. The later epoch does, unless it was
-- given out by a Redis that had lost writes and so did not know of a match that was being played.
local function wins(room, copy)
  local is_lost = have_lost(room, copy.epoch)
  if not room.exists or (room.owner == me and room.epoch == copy.epoch) then return not is_lost end
  if room.epoch < copy.epoch then
    -- A stored room that nobody has registered lately may be a finished one, out of an old dump.
    local is_played = (call('HGET', room.key, 'played') or 0) + 0 > copy.confirmed
    return not is_lost and not (is_played and room.epoch < time_made(copy.history))
  end
  local history = history_of(room)
  local was_made_afresh = not is_lost and copy.epoch < time_made(history)
  return copy.is_played and (was_made_afresh or is_in_gap(history, copy.confirmed))
end

-- Makes the caller the owner, if its copy wins.
local function claim(room, copy)
  if not wins(room, copy) then return false end
  local epoch = copy.epoch
  if room.owner ~= me then
    note_loss(room)
    call('HDEL', 'carom:lost:' .. me, room.name)
    call('SREM', 'carom:news:' .. me, room.name)
  end
  release_owner(room)
  call('HSET', room.key, 'owner', me, 'epoch', epoch, 'history', copy.history,
       'played', copy.is_played and wall or 0)
  call('HDEL', room.key, 'handed')
  call('PERSIST', room.key)
  call('SADD', 'carom:owned:' .. me, room.name)
  room.owner, room.epoch = me, epoch
  return true
end

local function list(room, summary, shelf, free_seats)
  if room.shelf ~= shelf then
    unlist(room)
    call('HSET', room.key, 'shelf', shelf)
  end
  call('HSET', shelf == '' and 'carom:unlisted' or 'carom:listed', room.name, summary)
  if shelf ~= '' then call('ZADD', 'carom:shelf:' .. shelf, free_seats, room.name) end
  room.shelf, room.exists = shelf, true
end

-- Stores each room in the arguments from the `first` on, and calls `after` on it. Parts that have
-- not changed are empty. Returns the losses, or nil if the caller must register again.
local function store(confirmed, first, after)
  local losses = {}
  for i = first, #ARGV, 10 do
    local name, epoch, history, is_played, scene, state, game, summary, shelf, free_seats =
        unpack(ARGV, i, i + 9)
    local room = find(name)
    epoch = tonumber(epoch)
    local copy = {epoch = epoch, history = history, is_played = is_played == '1',
                  confirmed = math.max(epoch, confirmed + 0)}
    local is_relisting = room.owner == me and room.epoch == epoch and state == '' and game == ''
    local is_mine = room.exists and room.owner == me and room.epoch == epoch
    if not is_mine and scene == '' and wins(room, copy) then
      return nil -- A part of one copy must not be stored with the rest of another.
    elseif is_relisting or claim(room, copy) then
      if scene ~= '' then call('HSET', room.key, 'scene', scene) end
      if state ~= '' then call('HSET', room.key, 'state', state) end
      if game ~= '' then call('HSET', room.key, 'game', game) end
      if summary ~= '' then list(room, summary, shelf, free_seats) end
      if after then after(room) end
    end
    if room.owner ~= me or room.epoch ~= epoch then losses[#losses + 1] = loss(room, epoch) end
  end
  return losses
end

---- What a heartbeat does

-- Moves on some rooms of a node whose lease has run out. Returns whether there may be more.
local function fail_over()
  local id = call('ZRANGEBYSCORE', 'carom:nodes', '-inf', now, 'LIMIT', 0, 1)[1]
  if not id then return false end
  local names = call('SPOP', 'carom:owned:' .. id, MOVES_PER_HEARTBEAT)
  for _, name in ipairs(names) do
    local room = find(name)
    if room.owner == id then take_over(room) end
  end
  if #names < MOVES_PER_HEARTBEAT then
    call('DEL', 'carom:node:' .. id, 'carom:inbox:' .. id, 'carom:unconfirmed:' .. id,
         'carom:games:' .. id)
    call('ZREM', 'carom:nodes', id)
  end
  return true
end

local function unpark()
  for _, name in ipairs(call('SPOP', 'carom:parked', ARRIVALS_PER_HEARTBEAT)) do
    local room = find(name)
    if room.exists and not room.owner then take_over(room) end
  end
end

local function arrivals()
  local found, bytes = {}, 0
  for _, name in ipairs(call('SRANDMEMBER', 'carom:inbox:' .. me, ARRIVALS_PER_HEARTBEAT)) do
    local room = find(name)
    if room.owner ~= me then
      call('SREM', 'carom:inbox:' .. me, name)
    elseif bytes < ARRIVAL_BYTES then
      found[#found + 1] = checkpoint(room)
      bytes = bytes + #found[#found][3] + #found[#found][5]
    end
  end
  return found
end

local function new_losses()
  local losses = {}
  for _, name in ipairs(call('SPOP', 'carom:news:' .. me, MOVES_PER_HEARTBEAT)) do
    losses[#losses + 1] = loss(find(name), (call('HGET', 'carom:lost:' .. me, name) or 0) + 0)
  end
  return losses
end

-- What a node has not registered again, it closed while it could not say so.
local function forget_unconfirmed()
  for _, name in ipairs(call('SMEMBERS', 'carom:unconfirmed:' .. me)) do
    local room = find(name)
    if room.owner == me then erase(room) end
  end
  call('DEL', 'carom:unconfirmed:' .. me)
end

---- Placing a join. The results are read in lookups.c.

local function send_to(id)
  local redirect = redirect_to(id)
  -- A node that was restarted has the address of the one that it replaces.
  if not is_responsive(id) or redirect == redirect_to(me) then return {'wait'} end
  return {'redirect', redirect}
end

local function locate(room)
  if not room.owner or lease_left(room.owner) <= 0 then
    if now < settled then return {'wait'} end
    take_over(room)
  elseif call('HGET', 'carom:node:' .. room.owner, 'phase') == 'leaving' and
      call('SISMEMBER', 'carom:inbox:' .. room.owner, room.name) == 1 then
    take_over(room)
  end
  if not room.owner then return {'parked'} end
  return room.owner == me and {'arrive', checkpoint(room)} or send_to(room.owner)
end

-- Where a new room goes. `promised` has been named to a client already, and is kept if possible.
local function choose_for_new(has_space, promised)
  return choose(function(node)
    if node.id == me and not has_space then return nil end
    if node.id == promised then return -1 end
    if node.strain >= 2 or (node.id ~= me and node.awake >= node.capacity) then return nil end
    return node.rooms < node.capacity and node.strain or 2
  end)
end

local function reserve(room, node)
  if is_full then return {'memory'} end
  if room.owner ~= node.id then
    room.epoch = next_epoch(room)
    count_room(node)
    call('HSET', room.key, 'owner', node.id, 'epoch', room.epoch)
  end
  call('PEXPIRE', room.key, RESERVATION_MS)
  return node.id == me and {'make', room.epoch} or send_to(node.id)
end

-- Without a name there is nothing to reserve on another node, which will ask again itself.
local function make_nameless(name, node)
  if not node then return {'full'} end
  if node.id ~= me then return send_to(node.id) end
  local room = find(name)
  return room.epoch > 0 and {'taken'} or reserve(room, node)
end

---- Operations

local operations = {}

-- Redis may have come back empty, or with old data, under a running fleet. A silence hints at that,
-- and a node that remembers a later heartbeat than Redis does proves it. Then no room is made,
-- taken over or said not to exist until the nodes have had time to register theirs.
function operations.hello(redirect, confirmed)
  local last_heartbeat = tonumber(fleet[2]) or 0
  local has_lost_writes = confirmed + 0 > last_heartbeat
  if not settled or wall - last_heartbeat > LATE_MS then settled = math.max(settled or 0, now + 750) end
  if has_lost_writes or (confirmed ~= '0' and now < settled) then settled = now + 2000 end
  renew()
  call('HSET', 'carom:node:' .. me, 'redirect', redirect, 'phase', 'joining')
  call('SDIFFSTORE', 'carom:unconfirmed:' .. me, 'carom:owned:' .. me, 'carom:inbox:' .. me)
  return {is_full and 1 or 0}
end

-- Returns {losses, arrivals, whether to hurry, the time of day, whether Redis is full}.
function operations.heartbeat(phase, rooms, awake, capacity, strain)
  if lease_left(me) <= 0 then return nil end
  if phase == 'joining' and now < settled then settled = math.max(settled, now + CLOCK_STEP_MS) end
  renew()
  local expected = call('SCARD', 'carom:inbox:' .. me)
  call('HSET', 'carom:node:' .. me, 'phase', phase, 'rooms', rooms + expected,
       'awake', awake + expected, 'capacity', capacity, 'strain', strain)
  local losses, arrived, has_more = {}, {}, false
  if phase == 'ready' and now >= settled then
    has_more = fail_over()
    unpark()
  end
  if phase == 'ready' then arrived = arrivals() end
  -- A node that is still registering may yet win back what it has lost.
  if phase ~= 'joining' then
    call('HSET', 'carom:node:' .. me, 'confirmed', wall)
    forget_unconfirmed()
    losses = new_losses()
  end
  return {losses, arrived, (has_more or #arrived > 0) and 1 or 0, wall, is_full and 1 or 0}
end

-- `confirmed` is the time of the caller's last heartbeat with all of its rooms registered.
function operations.save(confirmed)
  return store(confirmed, 4)
end

-- For while Redis is full, and refuses the plain command.
function operations.games()
  return call('HSET', 'carom:games:' .. me, unpack(ARGV, 3))
end

-- Past the deadline the caller has given up waiting, and its rooms have played on from here.
function operations.give(confirmed, deadline)
  if wall > tonumber(deadline) then return {} end
  call('HSET', 'carom:node:' .. me, 'phase', 'leaving')
  return store(confirmed, 5, function(room)
    call('HSET', room.key, 'handed', wall)
    move(room)
  end)
end

function operations.leave()
  call('ZADD', 'carom:nodes', 0, me)
  return 1
end

function operations.finish(name, epoch)
  local room = find(name)
  if room.owner == me and room.epoch == tonumber(epoch) then erase(room) end
  return 1
end

-- The caller cannot run the room. Perhaps a node of another release can.
function operations.decline(name, epoch)
  local room = find(name)
  if room.owner ~= me or room.epoch ~= tonumber(epoch) then return 1 end
  call('HSET', room.key, 'declined:' .. me, now + DECLINE_MS)
  note_gap(room, room.epoch)
  move(room)
  return 1
end

function operations.join(name, has_space)
  local room = find(name)
  if room.exists then return locate(room) end
  if now < settled then return {'wait'} end
  local node = choose_for_new(has_space == '1', room.owner)
  return node and reserve(room, node) or {'full'}
end

function operations.rejoin(name)
  local room = find(name)
  return room.exists and locate(room) or {now < settled and 'wait' or 'nowhere'}
end

function operations.make(name, has_space)
  if now < settled then return {'wait'} end
  return make_nameless(name, choose_for_new(has_space == '1', me))
end

-- Strangers who ask at the same moment are all sent to one node, which seats them together.
function operations.meet(name, has_space, shelf, seats)
  local fullest = call('ZRANGEBYSCORE', 'carom:shelf:' .. shelf, seats, '+inf', 'LIMIT', 0, 16)
  for _, open in ipairs(fullest) do
    local owner = find(open).owner
    if owner and owner ~= me and is_responsive(owner) then return send_to(owner) end
  end
  if now < settled then return {'wait'} end
  local meeting = call('GET', 'carom:meeting:' .. shelf)
  local node = choose_for_new(has_space == '1', meeting)
  if node and node.id ~= meeting then
    call('SET', 'carom:meeting:' .. shelf, node.id, 'PX', MEETING_MS)
  end
  return make_nameless(name, node)
end

function operations.close(name)
  local room = find(name)
  if not room.exists then return {now < settled and 'wait' or 'nowhere'} end
  note_loss(room)
  erase(room)
  return {'done'}
end

-- Returns the list as JSON, and its length.
function operations.list(all)
  local items = {}
  if all == '1' or call('HLEN', 'carom:listed') <= LISTED_MAX then
    items = call('HVALS', 'carom:listed')
  else
    local pairs_found = call('HSCAN', 'carom:listed', 0, 'COUNT', LISTED_MAX)[2]
    for i = 2, math.min(#pairs_found, 2 * LISTED_MAX), 2 do items[i / 2] = pairs_found[i] end
  end
  if all == '1' then
    for _, item in ipairs(call('HVALS', 'carom:unlisted')) do items[#items + 1] = item end
  end
  return {'[' .. table.concat(items, ',') .. ']', #items}
end

-- A node that the registry does not know gets nil, and says hello again.
if ARGV[1] ~= 'hello' and not (settled and call('ZSCORE', 'carom:nodes', me)) then return nil end
return operations[ARGV[1]](unpack(ARGV, 3, math.min(#ARGV, 8)))
