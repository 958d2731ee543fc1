// Reads the parts of a stadium, by HaxBall's rules and with its defaults.
#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/haxball/values.h"
#include "protocol/json/fields.h"

// HaxBall itself stops at 255 of each. The limits bound the work of a layout.
enum { WALLS_MAX = 4096, OTHERS_MAX = 1024 };

#define SPEED_MAX 1000.0 // A tick.
#define GRAVITY_MAX 100.0
#define INVERSE_MASS_MAX 1e6
#define STRENGTH_MAX 1e6
#define SPAWN_PITCH 55.0
#define CAMERA_MAX 1e5
#define FLAT_RADIUS 1e5 // Such a rim strays from a line by 5 in 1,000 to either side.

static size_t length_of(element file, const char *key) {
    const cJSON *list = hbs_get(file, key);
    return cJSON_IsArray(list) ? (size_t)cJSON_GetArraySize(list) : 0;
}

// ---- Barriers -----------------------------------------------------------------------------------

static barrier read_barrier(element from) {
    return (barrier){.bounce = hbs_bounce(from, 1),
                     .layers = hbs_layers(from, (carom_layers){FLAG_WALL, FLAG_ALL})};
}

static void add_barrier(stadium *place, barrier wall) {
    place->barriers[place->barrier_count++] = wall;
}

/// A vertex that is not an object keeps its index, but nothing may use it.
static void read_vertex(element from) {
    barrier vertex = read_barrier(from);
    vertex.from = vertex.to = carom_vec(hbs_length(from, "x", 0), hbs_length(from, "y", 0));
    vertex.dropped = !cJSON_IsObject(from.own);
    add_barrier(from.place, vertex);
}

static bool get_vertex(element from, const char *key, size_t *index) {
    const double number = hbs_number(from, key, -1);
    if (!(number >= 0 && number < (double)from.place->barrier_count)) return false;
    *index = (size_t)number;
    const barrier *vertex = &from.place->barriers[*index];
    return (double)*index == number && vertex->kind == BARRIER_POINT && !vertex->dropped;
}

// With h half the chord and F the cotangent of half the arc's angle, the centre lies F |h| to the
// right of the chord's middle, and the radius is |h| sqrt(1 + F^2). The arc's middle is therefore
// |h| (sqrt(1 + F^2) - F) to the left.
static void bend(barrier *segment, double cotangent) {
    const carom_vec2 half = carom_scale(carom_sub(segment->to, segment->from), 0.5);
    const carom_vec2 middle = carom_add(segment->from, half), left = carom_vec(half.y, -half.x);
    const double bulge = sqrt(1 + cotangent * cotangent) - cotangent;
    // An arc that strays less than this from its chord is as good as straight.
    if (!(bulge * carom_length(half) > 0.01)) return;
    segment->kind = BARRIER_ARC;
    segment->centre = carom_sub(middle, carom_scale(left, cotangent));
    segment->through = carom_add(middle, carom_scale(left, bulge));
}

static void read_curve(element from, barrier *segment) {
    double bias = hbs_number(from, "bias", 0);
    const double curve = hbs_number(from, "curve", 0);
    const double cotangent = hbs_number(from, "curveF", NAN);
    if (!isnan(cotangent)) {
        if (cotangent < 1e3) bend(segment, hbs_clamp(from.place, cotangent, -1e3, 1e3));
    } else if (fabs(curve) > 9.99 && fabs(curve) < 340) {
        if (curve < 0) {
            const carom_vec2 start = segment->from;
            segment->from = segment->to;
            segment->to = start;
            bias = -bias;
        }
        bend(segment, 1 / tan(fabs(curve) * M_PI / 360));
    }
    segment->side = bias > 0 ? CAROM_SIDE_LEFT : bias < 0 ? CAROM_SIDE_RIGHT : CAROM_SIDE_BOTH;
}

static void read_segment(element from) {
    barrier segment = read_barrier(from);
    if (!get_vertex(from, "v0", &segment.ends[0]) || !get_vertex(from, "v1", &segment.ends[1])) {
        from.place->notes[NOTE_BAD_SEGMENT]++;
        return;
    }
    segment.kind = BARRIER_LINE;
    segment.from = from.place->barriers[segment.ends[0]].from;
    segment.to = from.place->barriers[segment.ends[1]].from;
    // A segment with no length neither shows nor collides.
    if (carom_length(carom_sub(segment.to, segment.from)) < 1e-4) return;
    read_curve(from, &segment);
    hbs_color(from, segment.color);
    const char *word = hbs_text(from, "vis");
    const bool shown = word[0] ? strcmp(word, "false") != 0 : hbs_number(from, "vis", 1) != 0;
    segment.visible = shown && strcmp(segment.color, STADIUM_CLEAR) != 0;
    add_barrier(from.place, segment);
}

static void read_plane(element from) {
    barrier plane = read_barrier(from);
    const carom_vec2 normal = hbs_vector(from, "normal", 1e150);
    const double length = carom_length(normal);
    if (length < 1e-150) {
        from.place->notes[NOTE_BAD_PLANE]++;
        return;
    }
    plane.kind = BARRIER_PLANE;
    plane.normal = carom_vec(normal.x / length, normal.y / length);
    plane.distance = hbs_length(from, "dist", 0);
    add_barrier(from.place, plane);
}

// ---- Discs, players and goals -------------------------------------------------------------------

disc stadium_default_ball(void) {
    return (disc){.radius = 10,
                  .inverse_mass = 1,
                  .bounce = 0.5,
                  .damping = 0.99,
                  .layers = {FLAG_BALL | FLAG_KICK | FLAG_SCORE, FLAG_ALL}};
}

static disc *add_disc(element from, uint32_t usual_group) {
    disc body = stadium_default_ball();
    body.position = hbs_vector(from, "pos", STADIUM_REACH);
    body.speed = hbs_vector(from, "speed", SPEED_MAX);
    body.gravity = hbs_vector(from, "gravity", GRAVITY_MAX);
    body.radius = hbs_length(from, "radius", body.radius);
    body.bounce = hbs_bounce(from, body.bounce);
    body.damping = hbs_damping(from, body.damping);
    body.layers = hbs_layers(from, (carom_layers){usual_group, FLAG_ALL});
    body.number = from.place->numbered_count;
    hbs_color(from, body.color);

    const double inverse_mass = hbs_number(from, "invMass", body.inverse_mass);
    const bool too_heavy = inverse_mass != 0 && inverse_mass < 1 / INVERSE_MASS_MAX;
    from.place->notes[NOTE_MAGNITUDE] += too_heavy;
    body.inverse_mass = too_heavy ? 0 : hbs_clamp(from.place, inverse_mass, 0, INVERSE_MASS_MAX);

    from.place->discs[from.place->disc_count] = body;
    return &from.place->discs[from.place->disc_count++];
}

/// Authors make floors from giant discs. As a ball, one would cover the screen, and clamping its
/// centre would shift its rim. Returns false if the disc is not one of those.
static bool read_floor(element from) {
    // Whatever is odd about an ordinary disc is counted when it is read as one.
    stadium uncounted = {.as_bats = from.place->as_bats};
    const element peek = {&uncounted, from.own, from.trait};
    const carom_vec2 centre = hbs_vector(peek, "pos", 1e150);
    const double radius = hbs_number(peek, "radius", 0), distance = carom_length(centre);
    if (radius < FLAT_RADIUS || distance < radius / 2 || hbs_number(peek, "invMass", 1) != 0 ||
        carom_length(hbs_vector(peek, "speed", SPEED_MAX)) > 0) {
        return false;
    }
    barrier rim = {.kind = BARRIER_PLANE,
                   .normal = carom_vec(-centre.x / distance, -centre.y / distance),
                   .distance =
                       hbs_clamp(from.place, radius - distance, -STADIUM_REACH, STADIUM_REACH),
                   .bounce = hbs_bounce(from, stadium_default_ball().bounce),
                   .layers = hbs_layers(from, (carom_layers){FLAG_ALL, FLAG_ALL}),
                   .color = "#ffffff"};
    hbs_color(from, rim.color);
    rim.visible = strcmp(rim.color, STADIUM_CLEAR) != 0;
    add_barrier(from.place, rim);
    from.place->notes[NOTE_GIANT]++;
    return true;
}

static void read_disc(element from) {
    if (cJSON_IsObject(from.own) && !read_floor(from)) add_disc(from, FLAG_ALL);
    from.place->numbered_count++;
}

static void read_ball(element file) {
    const element physics = {file.place, hbs_get(file, "ballPhysics"), NULL};
    // Some files have ["disc0"], which in JavaScript equals "disc0".
    const cJSON *first = hbs_first_item(physics.own);
    const char *word = cJSON_GetStringValue(first ? first : physics.own);
    if (word && strcmp(word, "disc0") == 0) return;
    file.place->notes[NOTE_UNREADABLE] += physics.own && !cJSON_IsObject(physics.own);
    add_disc(physics, FLAG_BALL)->layers.group |= FLAG_KICK | FLAG_SCORE;
    file.place->numbered_count++;
}

// Without points, a team stands in a line across the pitch. Players beyond the last point would all
// stand on it, so here they queue behind it.
static void read_spawns(element file, int team, const disc *player) {
    stadium *place = file.place;
    const cJSON *points = hbs_get(file, team == TEAM_RED ? "redSpawnPoints" : "blueSpawnPoints");
    const cJSON *point = hbs_first_item(points);
    const size_t given = cJSON_IsArray(point) ? (size_t)cJSON_GetArraySize(points) : 0;
    const size_t seats = place->player_count / TEAM_COUNT;
    const double side = team == TEAM_RED ? -1 : 1, pitch = fmax(SPAWN_PITCH, 2.2 * player->radius);
    if (given > seats) place->notes[place->as_bats ? NOTE_SPAWN : NOTE_SEATS] += given - seats;
    place->spawn_counts[team] = given;
    carom_vec2 at = {given ? 0 : side * hbs_length(file, "spawnDistance", 200), 0};
    for (size_t seat = 0; seat < seats; seat++) {
        if (seat < given) {
            at = hbs_to_vector(place, point, STADIUM_REACH);
            point = point->next;
        } else if (given > 0) {
            at.x += side * pitch;
        } else {
            at.y = (seat % 2 ? pitch : 0) - at.y;
        }
        disc *seated = &place->players[TEAM_COUNT * seat + (size_t)team];
        *seated = *player;
        seated->position = at;
        seated->layers.group |= team == TEAM_RED ? FLAG_RED : FLAG_BLUE;
    }
}

/// Stadiums make jumps and magnets of a kick that throws the player back or pulls the ball in.
static void read_kicking(element physics, const disc *player) {
    stadium *place = physics.place;
    const double acceleration = hbs_length(physics, "kickingAcceleration", 0.07);
    const double damping = hbs_number(physics, "kickingDamping", 0.96);
    place->kicking_acceleration = fabs(acceleration);
    place->kicking_damping = clamp(damping, 0.5, 1);
    place->notes[NOTE_KICKING] += hbs_number(physics, "kickback", 0) != 0 ||
                                  place->kick_strength < 0 || acceleration < 0 ||
                                  fmax(damping, 1) != fmax(player->damping, 1);
}

static void read_players(element file) {
    stadium *place = file.place;
    const element physics = {place, hbs_get(file, "playerPhysics"), NULL};
    disc player = {
        .radius = hbs_length(physics, "radius", 15),
        .inverse_mass = 1,
        .bounce = hbs_bounce(physics, 0.5),
        .damping = hbs_damping(physics, 0.96),
        .layers = {hbs_flags(physics, "cGroup", 0), FLAG_BALL | FLAG_RED | FLAG_BLUE | FLAG_WALL},
    };
    if (player.radius <= 0) {
        place->notes[NOTE_RADIUS]++;
        player.radius = 15;
    }
    place->acceleration = fabs(hbs_length(physics, "acceleration", 0.1));
    place->kick_strength = hbs_length(physics, "kickStrength", 5);
    size_t seats = 1;
    if (place->as_bats) {
        const carom_vec2 gravity = hbs_vector(physics, "gravity", 1e150);
        place->notes[NOTE_PLAYER_GRAVITY] += carom_length(gravity) > 0;
    } else {
        // HaxBall's immovable players walk through walls. Ours are only very heavy.
        player.inverse_mass =
            fmin(fmax(hbs_number(physics, "invMass", 0.5), 1e-3), INVERSE_MASS_MAX);
        player.gravity = hbs_vector(physics, "gravity", GRAVITY_MAX);
        read_kicking(physics, &player);
        const double points = fmax((double)length_of(file, "redSpawnPoints"),
                                   (double)length_of(file, "blueSpawnPoints"));
        seats = (size_t)fmin(fmax(points, SEATS_MIN), SEATS_MAX);
    }
    place->player_count = TEAM_COUNT * seats;
    for (int team = 0; team < TEAM_COUNT; team++) read_spawns(file, team, &player);
}

static disc *find_disc(element from, const char *key) {
    const double number = hbs_number(from, key, -1);
    for (size_t i = 0; i < from.place->disc_count; i++) {
        if ((double)from.place->discs[i].number == number) return &from.place->discs[i];
    }
    return NULL;
}

static void read_joint(element from) {
    stadium *place = from.place;
    stadium_joint joint = {{find_disc(from, "d0"), find_disc(from, "d1")}, .strength = INFINITY};
    if (!joint.ends[0] || !joint.ends[1] || joint.ends[0] == joint.ends[1]) {
        place->notes[NOTE_BAD_JOINT]++;
        return;
    }
    const double span = carom_length(carom_sub(joint.ends[0]->position, joint.ends[1]->position));
    carom_vec2 range;
    if (cJSON_IsArray(hbs_get(from, "length"))) {
        range = hbs_vector(from, "length", STADIUM_REACH);
    } else {
        range.x = range.y = hbs_length(from, "length", span);
    }
    joint.min_length = fmax(0, fmin(range.x, range.y));
    joint.max_length = fmax(0, fmax(range.x, range.y));
    if (hbs_get(from, "strength") && strcmp(hbs_text(from, "strength"), "rigid") != 0) {
        joint.strength = hbs_clamp(place, hbs_number(from, "strength", 0), 0, STRENGTH_MAX);
    }
    hbs_color(from, joint.color);
    joint.ends[0]->jointed = joint.ends[1]->jointed = true;
    place->joints[place->joint_count++] = joint;
}

static void read_goal(element from) {
    const char *team = hbs_text(from, "team");
    const stadium_goal goal = {.from = hbs_vector(from, "p0", STADIUM_REACH),
                               .to = hbs_vector(from, "p1", STADIUM_REACH),
                               .owner = strcasecmp(team, "red") == 0 ? TEAM_RED : TEAM_BLUE};
    const bool owned = goal.owner == TEAM_RED || strcasecmp(team, "blue") == 0;
    if (owned && carom_length(carom_sub(goal.to, goal.from)) > 1e-4) {
        from.place->goals[from.place->goal_count++] = goal;
    } else {
        from.place->notes[NOTE_BAD_GOAL]++;
    }
}

// ---- The file -----------------------------------------------------------------------------------

static double get_extent(element from, const char *key) {
    const double extent = fabs(hbs_number(from, key, 0));
    from.place->notes[NOTE_MAGNITUDE] += extent > CAMERA_MAX;
    return extent > CAMERA_MAX || extent < 1 ? 0 : extent;
}

static void read_backdrop(element file) {
    const element from = {file.place, hbs_get(file, "bg"), NULL};
    const char *type = hbs_text(from, "type");
    backdrop *out = &file.place->backdrop;
    out->kind = strcmp(type, "grass") == 0    ? BACKDROP_GRASS
                : strcmp(type, "hockey") == 0 ? BACKDROP_HOCKEY
                                              : BACKDROP_NONE;
    out->half_size = carom_vec(get_extent(from, "width"), get_extent(from, "height"));
    out->circle_radius = get_extent(from, "kickOffRadius");
    out->corner_radius = get_extent(from, "cornerRadius");
    out->goal_line = get_extent(from, "goalLine");
    hbs_color(from, out->color);
}

static void read_list(element file, const char *key, void (*read)(element)) {
    const cJSON *list = hbs_get(file, key), *traits = hbs_get(file, "traits");
    if (list && !cJSON_IsArray(list)) file.place->notes[NOTE_UNREADABLE]++;
    for (const cJSON *item = hbs_first_item(list); item; item = item->next) {
        const char *trait = cJSON_GetStringValue(hbs_member(item, "trait"));
        file.place->notes[NOTE_UNREADABLE] += !cJSON_IsObject(item) && !cJSON_IsNull(item);
        read((element){file.place, item, trait ? hbs_member(traits, trait) : NULL});
    }
}

/// Counts members at every depth.
static size_t weight_of(const cJSON *value) {
    size_t weight = 0;
    for (const cJSON *item = value ? value->child : NULL; item; item = item->next) {
        weight += 1 + weight_of(item);
    }
    return weight;
}

static bool check_size(field_reader *reader, const char *key, size_t size, size_t limit) {
    if (size <= limit) return true;
    fields_fail(reader, key, "has %zu items; the limit is %zu", size, limit);
    reader->error->over_limit = true;
    return false;
}

bool stadium_read(const cJSON *root, stadium *out, json_error *error) {
    field_reader reader = {.error = error};
    if (!cJSON_IsObject(root)) return fields_fail(&reader, NULL, "a stadium must be an object");
    const element file = {out, root, NULL};
    const size_t vertexes = length_of(file, "vertexes"), segments = length_of(file, "segments");
    const size_t planes = length_of(file, "planes"), discs = length_of(file, "discs");
    const size_t goals = length_of(file, "goals"), joints = length_of(file, "joints");
    if (!check_size(&reader, "vertexes", vertexes, WALLS_MAX) ||
        !check_size(&reader, "segments", segments, WALLS_MAX) ||
        !check_size(&reader, "traits", weight_of(hbs_get(file, "traits")), WALLS_MAX) ||
        !check_size(&reader, "planes", planes, OTHERS_MAX) ||
        !check_size(&reader, "discs", discs, OTHERS_MAX) ||
        !check_size(&reader, "joints", out->as_bats ? 0 : joints, OTHERS_MAX) ||
        !check_size(&reader, "goals", goals, OTHERS_MAX)) {
        return false;
    }
    out->barriers = calloc(vertexes + segments + planes + discs + 1, sizeof *out->barriers);
    out->discs = calloc(discs + 2, sizeof *out->discs);
    out->goals = calloc(goals + 1, sizeof *out->goals);
    out->joints = calloc(joints + 1, sizeof *out->joints);
    if (!out->barriers || !out->discs || !out->goals || !out->joints) {
        return fields_fail(&reader, NULL, "out of memory");
    }

    json_excerpt(out->name, sizeof out->name, hbs_text(file, "name"));
    out->camera = carom_vec(get_extent(file, "width"), get_extent(file, "height"));
    out->resets_all = strcmp(hbs_text(file, "kickOffReset"), "full") == 0;
    read_backdrop(file);
    read_players(file);
    read_ball(file);
    read_list(file, "vertexes", read_vertex);
    read_list(file, "segments", read_segment);
    read_list(file, "planes", read_plane);
    read_list(file, "discs", read_disc);
    read_list(file, "goals", read_goal);
    if (out->as_bats) {
        out->notes[NOTE_JOINT] = joints;
    } else {
        read_list(file, "joints", read_joint);
    }
    return true;
}
