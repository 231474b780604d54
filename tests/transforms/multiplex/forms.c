#include "tests/transforms/multiplex/forms.h"

const struct form forms[N_FORMS] = {{"overlay", CCL_MULTIPLEX_OVERLAY},
                                    {"fuse", CCL_MULTIPLEX_FUSE},
                                    {"pipeline", CCL_MULTIPLEX_PIPELINE},
                                    {"split", CCL_MULTIPLEX_SPLIT}};

char *form_kernels(const struct form *form)
{
    g_autofree char *path =
        g_strdup_printf(CCL_SOURCE_DIR "/tests/transforms/multiplex/kernels/%s.cu", form->name);

    return read_text(path);
}

planned *form_planned(const struct form *form, const char *source)
{
    planned *file = planned_new(source);

    planned_set_options(file, "--transform multiplex-shared");
    file->job.permissions.tuning.multiplexing = form->pinned;
    return file;
}
