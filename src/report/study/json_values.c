#include "report/study/json_values.h"

#include <math.h>

void put_estimate(struct emitter *json, const char *key, struct estimate estimate)
{
    if (isnan(estimate.value)) {
        emit_null(json, key);
        return;
    }
    emit_object(json, key);
    emit_real(json, "estimate", estimate.value);
    emit_real(json, "low", estimate.low);
    emit_real(json, "high", estimate.high);
    emit_end(json);
}

void put_doubts(struct emitter *json, struct doubts doubts)
{
    SCOPED_ARENA(scratch);

    emit_strings(json, "doubts", doubts_names(&scratch, doubts));
}

void put_cells(struct emitter *json, const struct matrix *matrix, bool only_predicted)
{
    const struct strings names = matrix->names;

    emit_array(json, "cells");
    if (matrix->cells) {
        for (size_t i = 0; i < names.count * names.count; i++) {
            const struct matrix_cell *cell = &matrix->cells[i];

            if (only_predicted ? !cell->predicted : !cell_is_known(cell))
                continue;
            emit_object(json, NULL);
            emit_text(json, "victim", names.at[i / names.count]);
            emit_text(json, "aggressor", names.at[i % names.count]);
            emit_real(json, "estimate", cell->slowdown.value);
            emit_real(json, "low", cell->slowdown.low);
            emit_real(json, "high", cell->slowdown.high);
            emit_bool(json, "predicted", cell->predicted);
            if (doubts_count(cell->doubts))
                put_doubts(json, cell->doubts);
            emit_end(json);
        }
    }
    emit_end(json);
}

void put_pairs(struct emitter *json, const char *key, const struct matrix *matrix,
               struct pair_list pairs)
{
    emit_array(json, key);
    for (const struct pair *pair = pairs.at; pair < pairs.at + pairs.count; pair++)
        emit_strings(
            json, NULL,
            (struct strings){(const char *[]){matrix->names.at[pair->a], matrix->names.at[pair->b]},
                             2});
    emit_end(json);
}

void put_model_check(struct emitter *json, const struct prediction *prediction)
{
    if (!prediction->checked) {
        emit_null(json, "model");
        return;
    }
    emit_object(json, "model");
    emit_bool(json, "useful", prediction->state == PREDICTION_MADE);
    emit_unsigned(json, "checked", prediction->checked);
    emit_real(json, "median_error", prediction->median_error);
    emit_real(json, "median_error_of_mean", prediction->median_error_of_mean);
    emit_real(json, "band", prediction->band);
    emit_end(json);
}
