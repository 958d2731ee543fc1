-- Minigolf: stroke play for one to four. Each seat has a team and a ball of the same name.
--
-- The course is the scene's zones. A zone named "green" begins a hole, and the "tee", "cup",
-- "water", "sweep" and "drop" zones that follow belong to it. Balls named "mover" are obstacles.

local HOLES = {
  {name = "The Diamond", par = 2},
  {name = "The Dogleg", par = 2},
  {name = "Over the Hill", par = 2},
  {name = "The Footbridge", par = 3},
  {name = "The Windmill", par = 3},
  {name = "Bumpers", par = 3},
  {name = "The Horseshoe", par = 4},
  {name = "Rush Hour", par = 3},
  {name = "The Volcano", par = 3},
}
local STROKE_LIMIT = 6 -- A ball that is not in by then scores one more.
local MISSED_OVER_PAR = 2 -- For a hole that a player was not there to finish.
local DROP_SPEED = 270 -- The fastest putt that falls, when it is dead centre.
local LIP_KEEPS = 0.85 -- Of the speed of one that runs over.
local THINK_S, HURRY_S, PAUSE_S = 30, 10, 3
local CUE_BACK = 50
local VIEW_MARGIN = 40
local CHEERS = {[-2] = "An eagle", [-1] = "A birdie", [0] = "Par", "A bogey", "A double bogey"}

local scene = game.scene()
local SEATS = #scene.bats

-- The course ---------------------------------------------------------------------------------------

-- The middle of a zone, and how far it reaches along x and y.
local function middle_of(zone)
  if not zone.points then return {x = zone.x, y = zone.y, dx = zone.radius, dy = zone.radius} end
  local left, top, right, bottom = math.huge, math.huge, -math.huge, -math.huge
  for _, point in ipairs(zone.points) do
    left, right = math.min(left, point[1]), math.max(right, point[1])
    top, bottom = math.min(top, point[2]), math.max(bottom, point[2])
  end
  return {x = (left + right) / 2, y = (top + bottom) / 2, dx = (right - left) / 2, dy = (bottom - top) / 2}
end

local function lay_out_course()
  local number = 0
  for _, zone in ipairs(scene.zones) do
    if zone.name == "green" then
      number = number + 1
      HOLES[number].drops = {}
    end
    if zone.name == "drop" then
      table.insert(HOLES[number].drops, middle_of(zone))
    elseif zone.name == "green" or zone.name == "tee" or zone.name == "cup" then
      HOLES[number][zone.name] = middle_of(zone)
    end
  end
end
lay_out_course()

local function distance(a, b) return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2) end

local function this_hole() return HOLES[state.hole] end

-- Only the hole in play has its obstacles running.
local function start_movers()
  for index, ball in ipairs(scene.balls) do
    if ball.name == "mover" then
      game.place_ball{ball = index - 1, x = ball.x, y = ball.y, vx = ball.vx, vy = ball.vy}
      if distance(ball, this_hole().green) > this_hole().green.dx then game.hold_ball{ball = index - 1} end
    end
  end
end

-- The card -----------------------------------------------------------------------------------------

local function team_of(bat) return scene.bats[bat + 1].team end

-- Bots and guests go by their colour. A name is cut to so many letters.
local function name_of(bat, letters)
  local name = state.cards[bat].name
  if name == "" then return (team_of(bat):gsub("^.", string.upper)) end
  letters = letters or 16
  return utf8.len(name) <= letters and name or name:sub(1, utf8.offset(name, letters) - 1) .. "…"
end

local function total_of(card)
  local total = 0
  for _, strokes in ipairs(card.strokes) do total = total + strokes end
  return total
end

local function set_strokes(bat, strokes)
  local card = state.cards[bat]
  card.strokes[state.hole] = strokes
  game.set_score{team = team_of(bat), score = total_of(card)}
end

local function add_stroke(bat) set_strokes(bat, state.cards[bat].strokes[state.hole] + 1) end

local function show_card()
  local function row(heading, cell, total)
    local cells = {heading}
    for number in ipairs(HOLES) do cells[number + 1] = cell(number) end
    table.insert(cells, total)
    return cells
  end
  local par = 0
  for _, hole in ipairs(HOLES) do par = par + hole.par end
  local rows = {
    row("Hole", function(number) return number end, "Total"),
    row("Par", function(number) return HOLES[number].par end, par),
  }
  for bat, card in pairs(state.cards) do
    local function strokes(number) return card.strokes[number] or "" end
    table.insert(rows, row(name_of(bat, 8), strokes, total_of(card)))
  end
  game.show_card{title = "Scores", rows = rows}
end

-- Turns --------------------------------------------------------------------------------------------

-- The latest news stays up until the next stroke, above a line on who is to play.
local function say(text)
  state.news = text
  game.show_message{text = text}
end

local function effect(name, at, text) game.play_effect{name = name, x = at.x, y = at.y, text = text} end

local function stop_clock()
  game.set_timer{name = "think", seconds = 0}
  game.set_timer{name = "shot", seconds = 0}
end

local function hurry() game.set_timer{name = "shot", seconds = HURRY_S, visible = true} end

local function finish_ball(bat, strokes)
  set_strokes(bat, strokes)
  state.cards[bat].lie = "done"
  game.park_ball{ball = team_of(bat)}
end

local function begin_turn(bat)
  local hole, card, name = this_hole(), state.cards[bat], team_of(bat)
  state.phase, state.player = "aim", bat
  game.set_turn{bat = bat}
  local ball = card.lie == "tee" and hole.tee or game.ball(name)
  game.place_ball{ball = name, x = ball.x, y = ball.y}
  if card.lie == "tee" then
    local reach = hole.tee.dy - game.ball(name).radius
    game.give_ball{ball = name, from = {ball.x, ball.y - reach}, to = {ball.x, ball.y + reach}}
  end
  -- The cue starts behind the ball: straight on from the tee, and after that facing the cup.
  local mark = card.lie == "tee" and {x = hole.green.x, y = ball.y} or hole.cup
  local back = CUE_BACK / distance(ball, mark)
  game.place_bat{bat = bat, x = ball.x + back * (ball.x - mark.x), y = ball.y + back * (ball.y - mark.y)}
  local news = state.news or ("Hole %d: %s"):format(state.hole, hole.name)
  local stroke = card.strokes[state.hole] + 1
  game.show_message{text = ("%s\n%s: stroke %d, par %d"):format(news, name_of(bat), stroke, hole.par)}
  stop_clock()
  if card.is_idle then hurry() else game.set_timer{name = "think", seconds = THINK_S} end
end

-- Gives the turn to the first player after `last` who has not finished the hole.
local function pass_turn(last)
  for offset = 1, SEATS do
    local bat = (last + offset) % SEATS
    if state.cards[bat] and state.cards[bat].lie ~= "done" then return begin_turn(bat) end
  end
  state.phase, state.player = "walk", nil
  stop_clock()
  game.set_turn{}
  show_card()
  game.set_timer{name = "walk", seconds = PAUSE_S}
end

-- Somebody new gets a card, and somebody who has gone picks up their ball.
local function call_roll(bat)
  local seat, card, par = game.bat(bat), state.cards[bat], this_hole().par
  if seat.seated and not card then
    card = {strokes = {}, lie = state.phase == "walk" and "done" or "tee", is_late = state.hole > 1}
    for number = 1, state.hole do card.strokes[number] = HOLES[number].par + MISSED_OVER_PAR end
    state.cards[bat] = card
    set_strokes(bat, card.lie == "done" and par + MISSED_OVER_PAR or 0)
  end
  if seat.seated then
    card.name = seat.bot and "" or seat.name or card.name or ""
  elseif card and not card.has_putted then
    state.cards[bat] = nil
    game.park_ball{ball = team_of(bat)}
    game.set_score{team = team_of(bat), score = 0}
  elseif card and card.lie ~= "done" then
    finish_ball(bat, math.max(par + MISSED_OVER_PAR, card.strokes[state.hole] + 1))
  end
end

local function call_rolls()
  for bat = 0, SEATS - 1 do call_roll(bat) end
end

-- Changes of seats wait for a moving ball.
local function check_seats()
  if state.phase == "roll" then return end
  call_rolls()
  local card = state.cards[state.player]
  if state.phase ~= "aim" or card and card.lie ~= "done" then return end
  local is_new_hole = not state.player
  pass_turn(state.player or state.opener)
  if is_new_hole then state.opener = state.player or state.opener end -- They take turns to begin.
end

local function begin_hole(number)
  state.hole, state.phase = number, "aim"
  local green = this_hole().green
  local dx, dy = green.dx + VIEW_MARGIN, green.dy + VIEW_MARGIN
  game.set_view{box = {green.x - dx, green.y - dy, green.x + dx, green.y + dy}}
  say(nil)
  start_movers()
  for bat = 0, SEATS - 1 do game.park_ball{ball = team_of(bat)} end
  for _, card in pairs(state.cards) do card.lie, card.strokes[number] = "tee", 0 end
end

local function end_round()
  local players, record = 0, state.keep.record
  for bat, card in pairs(state.cards) do
    players = players + 1
    local total = total_of(card)
    if not card.is_late and (not record or total < record.total) then
      record = {name = name_of(bat), total = total}
    end
  end
  state.keep.record = record
  if record then game.show_message{text = ("Course record: %d, by %s"):format(record.total, record.name)} end
  -- A round alone has no winner.
  if players > 1 then game.end_match() else game.end_match{draw = true} end
end

-- Strokes ------------------------------------------------------------------------------------------

local function hole_out()
  local bat, hole = state.player, this_hole()
  local strokes = state.cards[bat].strokes[state.hole]
  local cheer = strokes == 1 and "A hole in one" or CHEERS[strokes - hole.par] or strokes .. " strokes"
  finish_ball(bat, strokes)
  say(("%s for %s%s"):format(cheer, name_of(bat), strokes < hole.par and "!" or ""))
  effect("cup", hole.cup, tostring(strokes))
  if strokes < hole.par then game.play_effect{name = "cheer"} end
end

-- A ball falls if it is over the cup for long enough, so one at the edge must be slower.
local function cross_cup(ball)
  local cup = this_hole().cup
  if ball.speed == 0 then return hole_out() end
  local off = ((cup.x - ball.x) * ball.vy - (cup.y - ball.y) * ball.vx) / ball.speed
  local chord = math.sqrt(math.max(0, 1 - (off / cup.dx) ^ 2))
  if ball.speed <= DROP_SPEED * chord then return hole_out() end
  game.set_ball{ball = ball.id, vx = LIP_KEEPS * ball.vx, vy = LIP_KEEPS * ball.vy}
  effect("thud", cup, ball.speed > DROP_SPEED and "Too fast" or nil)
end

local function splash(ball)
  state.is_wet = true
  game.park_ball{ball = ball.id}
  add_stroke(state.player)
  say("In the water: one penalty stroke")
  effect("splash", ball, "+1")
end

local function nearest_drop(ball)
  local nearest
  for _, drop in ipairs(this_hole().drops) do
    if not nearest or distance(ball, drop) < distance(ball, nearest) then nearest = drop end
  end
  return nearest
end

local function end_turn()
  local bat = state.player
  local card = state.cards[bat]
  if card.lie ~= "done" and card.strokes[state.hole] >= STROKE_LIMIT then
    finish_ball(bat, STROKE_LIMIT + 1)
    say(("Stroke limit: %s scores %d"):format(name_of(bat), STROKE_LIMIT + 1))
  end
  call_rolls()
  pass_turn(bat)
end

local function settle(ball)
  local card, cup = state.cards[state.player], this_hole().cup
  if card.lie == "done" then return end
  if state.is_wet and card.lie == "tee" then return end -- It is teed up again.
  if not state.is_wet and distance(ball, cup) <= cup.dx then return hole_out() end
  local spot = state.is_wet and card.spot or ball
  if not state.is_wet and state.in_sweep then
    spot = nearest_drop(ball)
    say("A free drop, clear of the obstacle")
  end
  card.lie, card.spot = "green", {x = spot.x, y = spot.y}
  game.place_ball{ball = ball.id, x = spot.x, y = spot.y}
end

-- Events -------------------------------------------------------------------------------------------

local timers = {think = hurry, seats = check_seats}

-- The first time costs a stroke, and the next in a row costs the hole.
function timers.shot()
  local bat = state.player
  local card = state.cards[bat]
  if card.is_idle then
    finish_ball(bat, STROKE_LIMIT + 1)
    say(("%s is away, and scores %d"):format(name_of(bat), STROKE_LIMIT + 1))
  else
    add_stroke(bat)
    if card.lie == "tee" then game.park_ball{ball = team_of(bat)} end
    say(("Out of time: +1 for %s"):format(name_of(bat)))
  end
  card.is_idle = true
  end_turn()
end

function timers.walk()
  if state.hole == #HOLES then return end_round() end
  begin_hole(state.hole + 1)
  check_seats()
end

local events = {}

function events.timer(event) timers[event.name]() end

function events.play()
  start_movers()
  check_seats()
end

-- A seat that only changes hands is never seen empty.
function events.join() game.set_timer{name = "seats", seconds = 0.05} end
events.quit = events.join

function events.shot(event)
  local card = state.cards[event.bat]
  state.phase, state.news, state.is_wet, state.in_sweep = "roll", nil, false, false
  card.has_putted, card.is_idle = true, false
  stop_clock()
  add_stroke(event.bat)
end

function events.enter(event)
  local ball = game.ball(event.ball)
  if state.phase ~= "roll" or ball.name ~= team_of(state.player) or ball.parked then return end
  if event.name == "cup" then cross_cup(ball) end
  if event.name == "water" then splash(ball) end
  if event.name == "sweep" then state.in_sweep = true end
end

function events.leave(event)
  if event.name == "sweep" and game.ball(event.ball).name ~= "mover" then state.in_sweep = false end
end

function events.rest(event)
  settle(game.ball(event.ball))
  end_turn()
end

function on_start()
  state.cards, state.opener = {}, -1
  begin_hole(1)
end

function on_event(event)
  if events[event.type] then events[event.type](event) end
end

-- For bots: fewer strokes are better, and a ball that is still out needs at least one more.
function advice(bat)
  local card, cup = state.cards[bat], this_hole().cup
  if not card then return {} end
  local score = -total_of(card) - (card.lie == "done" and 0 or 1)
  return {score = score, to = {cup.x, cup.y}}
end
