#include "core/stream/lines.h"

#include "core/arguments/axes.h"
#include "core/stream/map.h"

bool stream_along(Call *call, AxisSet axes, bool keeps_axes) {
    const Tensor *input = call_tensor(call, 0);
    if (!input->lazy || !shape_is_known(&call->outputs->shape))
        return stream_in_memory(call);
    AxisMap maps[MAX_ARGUMENTS] = {{true}};
    for (int i = input->shape.rank, next = call->outputs->shape.rank; i-- > 0;) {
        next -= keeps_axes || !axis_in(i, axes);
        maps->axes[i] = (int8_t)(axis_in(i, axes) ? WHOLE_AXIS : next);
    }
    return stream_map(call, maps);
}

bool stream_along_axis(Call *call) {
    int argument = 0;
    while (strcmp(call_name(call, argument), "axis") != 0)
        argument++;
    AxisSet axes;
    return call_axes(call, argument, &call_tensor(call, 0)->shape, &axes) &&
           stream_along(call, axes, true);
}
