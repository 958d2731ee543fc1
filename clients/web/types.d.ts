// The shapes of scenes and messages, for the type checker. docs/protocol.md and docs/scenes.md say
// what the members mean.

declare global {
  var Carom: import("./carom.js").Library;
}

export type Pair = [number, number];
export type Box = [left: number, top: number, right: number, bottom: number];
export interface Point {
  x: number;
  y: number;
}

export interface Layers {
  group?: string[];
  mask?: string[];
}

export interface SceneDisc extends Point, Layers {
  radius: number;
  restitution?: number;
  max_speed?: number;
  color?: string;
}

export interface SceneBall extends SceneDisc {
  id?: number;
  vx?: number;
  vy?: number;
  mass?: number | "infinite";
  force?: Pair;
  damping?: number;
  friction?: number;
  inertia?: number | "infinite";
  drag?: number;
  growth?: number;
  rolls?: boolean;
  spin?: number;
  angle?: number;
  roll?: Pair;
  scores?: boolean;
  name?: string;
  label?: string;
  striped?: boolean;
}

export interface SceneBat extends SceneDisc {
  area?: Box;
  team?: string;
  span?: Pair;
  control?: "pointer" | "run" | "cue" | "buttons";
  friction?: number;
  mass?: number | "infinite";
  force?: Pair;
  damping?: number;
  growth?: number;
  acceleration?: number;
  kicks?: string[];
  armed_acceleration?: number;
  armed_damping?: number;
  jump?: number;
  aim?: number;
  kick?: { reach: number; impulse: number };
}

export interface Line {
  from: Pair;
  to: Pair;
  through?: Pair;
}

export interface Wall extends Line, Layers {
  side?: "both" | "left" | "right";
  restitution?: number;
  visible?: boolean;
  enabled?: boolean;
  color?: string;
}

export interface Goal extends Line {
  team: string;
}
export interface Brick {
  box: Box;
  hits?: number;
  points?: number;
  color?: string;
}

export interface Marking extends Partial<Line>, Partial<Point> {
  shape: "line" | "rect" | "circle" | "text";
  radius?: number;
  size?: number;
  text?: string;
  width?: number;
  color?: string;
  fill?: string;
  dashed?: boolean;
}

export interface Surface {
  sliding?: number;
  rolling?: number;
  spinning?: number;
}

export interface Zone extends Partial<Point> {
  radius?: number;
  points?: Pair[];
  name?: string;
  surface?: Surface;
  gravity?: Pair;
  mask?: string[];
  enabled?: boolean;
  color?: string;
}

export interface Joint {
  id?: number;
  from: number | Pair;
  to: number | Pair;
  length?: number | Pair;
  stiffness?: number;
  damper?: number;
  visible?: boolean;
  color?: string;
}

export interface Flipper extends Point, Layers {
  length: number;
  radius: number;
  rest: number;
  raised: number;
  speed: number;
  bat: number;
  button: string;
  restitution?: number;
  friction?: number;
  color?: string;
}

export interface Experiment {
  question?: string;
  si?: boolean;
  duration?: number;
  definitions?: string;
  plot?: string;
  speed_density?: string;
}

export interface Measurement {
  name: string;
  unit?: string;
  measured: string;
  theory?: string;
  law?: string;
}

export interface Scene {
  carom?: number;
  title?: string;
  description?: string;
  how_to_play?: string;
  lobby?: { rank?: number; replaces?: string; picture?: Box };
  size: Pair;
  border?: boolean;
  tick_rate?: number;
  time_scale?: number;
  experiment?: Experiment;
  measurements?: Measurement[];
  solver?: "continuous" | "discrete";
  gravity?: Pair;
  attraction?: number;
  colors?: { background?: string; walls?: string; balls?: string; bats?: string };
  teams?: { name: string; color?: string }[];
  balls?: SceneBall[];
  bats?: SceneBat[];
  walls?: Wall[];
  goals?: Goal[];
  pockets?: (Point & { radius: number })[];
  bricks?: Brick[];
  markings?: Marking[];
  surface?: Surface;
  border_friction?: number;
  zones?: Zone[];
  boosters?: (Omit<Wall, "restitution" | "visible" | "enabled"> & { factor?: number; speed?: number })[];
  joints?: Joint[];
  flippers?: Flipper[];
  buttons?: string[];
  rules?: string;
  match?: {
    points?: number;
    time?: number;
    countdown?: number;
    lives?: number;
    bots?: boolean;
    turns?: boolean;
    manual?: boolean;
    idle?: number;
    play_on?: boolean;
  };
}

export interface Body extends Point {
  id: number;
  vx: number;
  vy: number;
}
export interface Ball extends Body {
  colliding?: boolean;
  handled?: boolean;
  held?: boolean;
  spin?: number;
  angle?: number;
  roll?: Pair;
}
export interface Bat extends Body {
  present?: boolean;
  ack?: number;
  target?: Pair;
  move?: Pair;
  buttons?: string[];
  armed?: boolean;
}

/** The fields of a `bat` message. */
export interface Controls extends Partial<Point> {
  move?: Pair;
  buttons?: string[];
  shot?: { ball: number; velocity: Pair; tip?: Pair };
  place?: Pair;
}

export interface Match {
  phase: "waiting" | "countdown" | "playing" | "over";
  clock?: number;
  countdown?: number;
  lives?: number;
  turn?: string;
  winner?: string | null;
}

export interface GameEvent {
  type: string;
  tick: number;
  team?: string;
  ball?: number;
  with?: "wall" | "ball" | "bat" | "flipper";
  bat?: number;
  zone?: number;
  name?: string;
  text?: string;
  other?: number;
  impulse?: number;
  point?: Pair;
  normal?: Pair;
  time?: number;
  before?: [vx: number, vy: number, spin: number][];
  after?: [vx: number, vy: number, spin: number][];
}

export interface Card {
  title?: string;
  rows: (string | number)[][];
}

export interface State {
  tick: number;
  balls: Ball[];
  bats: Bat[];
  flippers?: { angle: number }[];
  score?: Record<string, number>;
  match?: Match;
  bricks?: number[];
  events?: GameEvent[];
  hash?: string;
  turn_bat?: number;
  hand?: { ball: number; bat?: number; area?: Box; from?: Pair; to?: Pair };
  message?: string;
  card?: Card;
  view?: Box;
  timers?: Record<string, number>;
}

export interface Player {
  id: number | null;
  name: string;
  bat: number | null;
  bot?: string;
  held?: boolean;
  queue?: number;
  rematch?: boolean;
  team?: string | null;
  hold?: number;
  silent?: boolean;
  away?: boolean;
  muted?: boolean;
  verified?: boolean;
  program?: boolean;
}

export interface Players {
  host: number | null;
  paused: "host" | "seat" | null;
  speed?: number;
  bots?: string;
  spectators: number;
  players: Player[];
  locked?: boolean;
  password?: boolean;
  idle?: number;
  banned?: { id: number; name: string }[];
  wait?: number;
  next_match?: number;
}

export interface Result {
  winner: string | null;
  score: Record<string, number>;
  players: (Pick<Player, "id" | "name" | "bat"> & { team: string | null; departed?: boolean })[];
  first_tick: number;
  last_tick: number;
  recording: string | null;
}

export interface Welcome {
  room: string;
  scene_name: string | null;
  clock: "realtime" | "lockstep";
  player: number;
  bat: number | null;
  token: string;
  scene: Scene;
  /** The join's, if this answers one. */
  id?: number;
  name: string;
  created?: boolean;
  returned?: boolean;
  server: string;
}

export interface JoinFields {
  room?: string;
  scene?: string | Scene;
  name?: string;
  role?: "player" | "spectator";
  queue?: boolean;
  token?: string;
  bats?: number;
  exact?: boolean;
  hits?: boolean;
  stream?: "full" | "changes";
  rate?: number;
  key?: string;
  admin?: string;
  unlisted?: boolean;
  clock?: "realtime" | "lockstep";
  bots?: string;
  timeout?: number;
  /** In a browser it is made and kept for you. Null sends none. */
  identity?: string | null;
  program?: boolean;
  heartbeat?: boolean;
  team?: string;
  password?: string;
  create?: boolean;
  jwt?: string;
}

export interface ClientOptions {
  /** The address of the server's page, or of its WebSocket. */
  server?: string | URL;
  /** The WebSocket class, where there is no global one. */
  WebSocket?: new (url: string) => any;
}

/** Where a scene lies on a canvas, in the canvas's CSS pixels. */
export interface Drawing {
  scale: number;
  toScene(x: number, y: number): Point;
  toCanvas(x: number, y: number): Point;
}

export interface SimulationOptions {
  /** Whether states list every impact. */
  hits?: boolean;
  /** Whether the scene is from a room's `welcome`, so that its balls keep their ids. */
  running?: boolean;
  /** The address of carom.wasm, if it is not beside carom.js. */
  engine?: string | URL;
}

export type Status = "connecting" | "open" | "reconnecting" | "closed";

/** What a client's listeners receive, by the name they listen to. */
export interface ClientEvents {
  status: Status;
  welcome: Welcome;
  scene: Scene;
  state: State;
  event: GameEvent;
  players: Players;
  result: Result;
  chat: { from: number; name: string; text: string };
  notice: { notice: string; player: number; name: string };
  data: { from: number; data: any };
  error: Error & { code: string; place?: string };
}
