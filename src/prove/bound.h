// How far apart the two sides of an `approx` rule are. Solvers know too little of transcendentals to bound an
// error, so it is evaluated: on every input where those are few, and otherwise on samples.
#ifndef HONE_PROVE_BOUND_H
#define HONE_PROVE_BOUND_H

#include "prove/claim.h"

typedef struct ErrorSurvey {
    double largest; // in the measure that was asked for; infinite if the sides differ only in one being NaN
    bool met_range; // some input was in the range that the bound is claimed for
    bool tried_all; // or else only samples
} ErrorSurvey;

// Leaves the inputs with the largest error in `inputs`. With `is_bounded`, a NaN on one side only is the
// worst error; otherwise any other is preferred, as it says more.
ErrorSurvey hn_survey_error(const Claim *claim, Measure measure, bool is_bounded, uint64_t *inputs);

#endif
