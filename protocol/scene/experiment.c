// The keys that make a scene an experiment. Formulas are only text here: the lab works them out.
#include "protocol/scene/tables.h"

#define TEXT(type, key, ...)                                                                       \
    { #key, FIELD_TEXT, FIELD_AT(type, key), __VA_ARGS__ }

static const field experiment_rows[] = {
    TEXT(model_experiment, question, .help = "What the class is to find out."),
    {"si", FIELD_BOOL, FIELD_AT(model_experiment, si),
     .help = "Whether the scene is in metres and kilograms. The lab then shows units."},
    {"duration", FIELD_NUMBER, FIELD_AT(model_experiment, duration_s), FIELD_NOT_NEGATIVE,
     .help = "The lab pauses a run after this many of the scene's seconds; 0 for never."},
    TEXT(model_experiment, definitions,
         .help = "Names for the formulas to use, as in \"m = A.mass; w = sqrt(20 / m)\"."),
    TEXT(model_experiment, plot, .help = "Formulas to plot against time, with ; between them."),
    TEXT(model_experiment, speed_density,
         .help = "Adds a histogram of the speeds of the nameless balls. This formula is its "
                 "theory: the probability density at the speed v."),
};

const field_table scene_experiment_table = {FIELD_ROWS(model_experiment, experiment_rows)};

static const field measurement_rows[] = {
    TEXT(model_measurement, name, .required = true, .help = "What is measured."),
    TEXT(model_measurement, unit, .help = "Its unit, such as m/s."),
    TEXT(model_measurement, measured, .required = true, .help = "The formula that measures it."),
    TEXT(model_measurement, theory, .help = "The formula that predicts it."),
    TEXT(model_measurement, law, .help = "The theory as students read it, such as 2π√(L/g)."),
};

const field_table scene_measurement_table = {FIELD_ROWS(model_measurement, measurement_rows)};
