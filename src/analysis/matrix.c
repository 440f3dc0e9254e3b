#include "analysis/matrix.h"

size_t matrix_position(struct arena *arena, struct matrix *matrix, const char *name)
{
    size_t *position = map_number(arena, &matrix->positions, text_key(name));

    if (!*position) {
        strings_add(arena, &matrix->names, arena_strdup(arena, name));
        *position = matrix->names.count;
    }
    return *position - 1;
}

void matrix_make_cells(struct arena *arena, struct matrix *matrix)
{
    matrix->cells = NEW_ARRAY(arena, struct matrix_cell, matrix->names.count * matrix->names.count);
}

bool matrix_has_measured(const struct matrix *matrix, struct pair pair)
{
    return cell_is_measured(matrix_at(matrix, pair.a, pair.b)) &&
           cell_is_measured(matrix_at(matrix, pair.b, pair.a));
}
