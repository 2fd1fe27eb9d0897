/* Dtypes as values: np.dtype("f4"), the scalar types such as np.float32 and their abstract parents
 * such as np.floating, and the limits that np.finfo and np.iinfo give. */
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/times.h"

#include <math.h>

/* Each keeps a DType in `integer`, but an abstract type keeps a DTypeSet. */
static const Type dtype_type, scalar_type, abstract_type, finfo_type, iinfo_type;

Value dtype_value(DType dtype) {
    return (Value){&dtype_type, .integer = dtype};
}

static bool is_numpys(DType dtype) {
    return dtype_traits[dtype].npy_kind && !dtype_in(dtype, DTYPES_STRING | DTYPES_TIME);
}

/* By a name that is also the module's. */
static DType dtype_named(Text name) {
    static const struct {
        const char *name;
        DType dtype;
    } aliases[] = {
        {"bool_", DTYPE_BOOL},         {"byte", DTYPE_INT8},      {"ubyte", DTYPE_UINT8},
        {"short", DTYPE_INT16},        {"ushort", DTYPE_UINT16},  {"intc", DTYPE_INT32},
        {"uintc", DTYPE_UINT32},       {"int_", DTYPE_INT64},     {"intp", DTYPE_INT64},
        {"uint", DTYPE_UINT64},        {"uintp", DTYPE_UINT64},   {"half", DTYPE_FLOAT16},
        {"single", DTYPE_FLOAT32},     {"double", DTYPE_FLOAT64}, {"csingle", DTYPE_COMPLEX64},
        {"cdouble", DTYPE_COMPLEX128},
    };
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
        if (is_numpys(dtype) && text_is(name, dtype_name(dtype)))
            return dtype;
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (text_is(name, aliases[i].name))
            return aliases[i].dtype;
    return DTYPE_UNKNOWN;
}

static DType dtype_of_builtin(Text name) {
    return text_is(name, "float")     ? DTYPE_FLOAT64
           : text_is(name, "complex") ? DTYPE_COMPLEX128
           : text_is(name, "int")     ? DTYPE_INT64
           : text_is(name, "bool")    ? DTYPE_BOOL
                                      : DTYPE_UNKNOWN;
}

/* By a code such as "f", "f4" or "<f4". */
static DType dtype_coded(Text code) {
    static const char letters[DTYPE_COUNT] = {
        [DTYPE_BOOL] = '?',   [DTYPE_INT8] = 'b',    [DTYPE_INT16] = 'h',   [DTYPE_INT32] = 'i',
        [DTYPE_INT64] = 'l',  [DTYPE_UINT8] = 'B',   [DTYPE_UINT16] = 'H',  [DTYPE_UINT32] = 'I',
        [DTYPE_UINT64] = 'L', [DTYPE_FLOAT16] = 'e', [DTYPE_FLOAT32] = 'f', [DTYPE_FLOAT64] = 'd'};
    if (code.length > 1 && (code.bytes[0] == '<' || code.bytes[0] == '=' || code.bytes[0] == '|'))
        code = (Text){code.bytes + 1, code.length - 1};
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++) {
        size_t size = dtype_size(dtype);
        char kind = dtype_traits[dtype].npy_kind, last = (char)('0' + size % 10);
        Text sized =
            size < 10 ? (Text){(char[]){kind, last}, 2} : (Text){(char[]){kind, '1', last}, 3};
        if (is_numpys(dtype) && (text_equals(code, sized) ||
                                 (letters[dtype] && text_equals(code, (Text){&letters[dtype], 1}))))
            return dtype;
    }
    return DTYPE_UNKNOWN;
}

DType dtype_of_value(Value value) {
    if (value.type == &dtype_type || value.type == &scalar_type)
        return (DType)value.integer;
    if (python_class(value))
        return dtype_of_builtin(text_of(python_class(value)->name));
    if (value.type != &str_type)
        return DTYPE_UNKNOWN;
    DType dtype = dtype_named(value.text);
    dtype = dtype ? dtype : dtype_of_builtin(value.text);
    dtype = dtype ? dtype : time_dtype_named(value.text);
    return dtype ? dtype : dtype_coded(value.text);
}

DTypeSet unitless_kind(Value value) {
    if (value.type == &abstract_type)
        return value.integer == DTYPES_DATETIME || value.integer == DTYPES_TIMEDELTA
                   ? (DTypeSet)value.integer
                   : 0;
    Text name = value.type == &str_type ? value.text : (Text){0};
    return text_is(name, "datetime64") || text_is(name, "M8")    ? DTYPES_DATETIME
           : text_is(name, "timedelta64") || text_is(name, "m8") ? DTYPES_TIMEDELTA
                                                                 : 0;
}

bool dtype_argument(Python *py, Value value, DType *dtype) {
    *dtype = dtype_of_value(value);
    if (*dtype || !is_some(value))
        return !py->task->failed;
    if (unitless_kind(value))
        return python_fail(py, "the dtype needs a unit here, as in \"%s\"",
                           dtype_name(dtype_set_first(unitless_kind(value)) + TIME_SECOND));
    const char *name =
        value.type == &function_type ? ((const Function *)value.constant)->name : value.type->name;
    return python_fail(py,
                       "\"%s\" is not a supported dtype: expected bool, int, float, or one of "
                       "np.int8 to np.int64, np.uint8 to np.uint64 and np.float16 to np.float64",
                       text_label(value.type == &str_type ? value.text : text_of(name)).text);
}

Value scalar_type_named(const char *name) {
    static const struct {
        const char *name;
        DTypeSet members;
    } abstracts[] = {
        {"datetime64", DTYPES_DATETIME},
        {"timedelta64", DTYPES_TIMEDELTA},
        {"number", DTYPES_TIMEDELTA | DTYPES_NUMBER | DTYPES_COMPLEX},
        {"integer", DTYPES_TIMEDELTA | DTYPES_INTEGER},
        {"signedinteger", DTYPES_TIMEDELTA | DTYPES_SIGNED},
        {"unsignedinteger", DTYPES_UNSIGNED},
        {"floating", DTYPES_FLOAT},
        {"complexfloating", DTYPES_COMPLEX},
        {"inexact", DTYPES_FLOAT | DTYPES_COMPLEX},
    };
    for (size_t i = 0; i < COUNT_OF(abstracts); i++)
        if (strcmp(name, abstracts[i].name) == 0)
            return (Value){&abstract_type, .integer = abstracts[i].members};
    DType dtype = dtype_named(text_of(name));
    return dtype ? (Value){&scalar_type, .integer = dtype} : NO_VALUE;
}

static Value dtype_attribute(Python *py, Value self, const char *name) {
    const DTypeTraits *traits = &dtype_traits[self.integer];
    (void)py;
    if (strcmp(name, "name") == 0)
        return str_value(traits->name);
    if (strcmp(name, "kind") == 0 && traits->npy_kind)
        return (Value){&str_type, .text = {&traits->npy_kind, 1}};
    if (strcmp(name, "itemsize") == 0)
        return int_value(traits->size);
    if (strcmp(name, "type") == 0 && dtype_in((DType)self.integer, DTYPES_TIME))
        return (Value){&abstract_type, .integer = time_kind((DType)self.integer)};
    return strcmp(name, "type") == 0 ? (Value){&scalar_type, .integer = self.integer} : NO_VALUE;
}

/* A dtype equals whatever names it, but a scalar type equals only itself and its dtype. */
static Value compare_dtypes(Python *py, Operator which, Value left, Value right) {
    if (which != OPERATOR_EQUAL && which != OPERATOR_NOT_EQUAL)
        return NO_VALUE;
    bool is_equal = left.type == right.type && left.integer == right.integer;
    if (left.type == &dtype_type || right.type == &dtype_type) {
        DType a, b;
        if (!dtype_argument(py, left, &a) || !dtype_argument(py, right, &b))
            return NO_VALUE;
        is_equal = (a ? a : DTYPE_FLOAT64) == (b ? b : DTYPE_FLOAT64);
    }
    return bool_value(is_equal == (which == OPERATOR_EQUAL));
}

static Value format_dtype(Python *py, Value self, Text spec) {
    return spec.length == 0 ? str_value(dtype_name((DType)self.integer))
                            : refuse(py, "a dtype takes no format: format its .name");
}

static Value call_scalar_type(Python *py, Value self, const Arguments *arguments) {
    DType dtype = (DType)self.integer;
    if (arguments->count > 1 || arguments->keyword_count > 0)
        return refuse(py, "np.%s takes one positional argument", dtype_name(dtype));
    Value given = arguments->count ? arguments->values[0] : int_value(0);
    bool is_same = is_array(given) && array_dtype(given) == dtype && array_rank(given) > 0;
    return is_same ? given : array_cast(py, given, dtype);
}

static Value call_abstract_type(Python *py, Value self, const Arguments *arguments) {
    return unitless_kind(self)
               ? construct_time(py, unitless_kind(self), arguments)
               : refuse(py, "an abstract type makes no values: use np.float64, say");
}

static Value is_scalar_of(Python *py, Value value, Value class) {
    (void)py;
    if (class.type != &scalar_type && class.type != &abstract_type)
        return NO_VALUE;
    DTypeSet dtypes =
        class.type == &scalar_type ? DTYPE_BIT(class.integer) : (DTypeSet) class.integer;
    if (value.type == &nat_type)
        return bool_value((DTypeSet)value.integer & dtypes);
    return bool_value(is_array(value) && array_is_scalar(value) &&
                      dtype_in(array_dtype(value), dtypes));
}

static int highest_exponent(DType dtype) {
    return (1 << (8 * (int)dtype_size(dtype) - 2 - dtype_traits[dtype].fraction_bits)) - 1;
}

double largest_float(DType dtype) {
    return ldexp(2 - ldexp(1, -dtype_traits[dtype].fraction_bits), highest_exponent(dtype));
}

static Value iinfo_attribute(Python *py, Value self, const char *name) {
    const DTypeTraits *traits = &dtype_traits[self.integer];
    (void)py;
    return strcmp(name, "min") == 0     ? int_value(traits->lowest)
           : strcmp(name, "max") == 0   ? int_value(traits->highest)
           : strcmp(name, "bits") == 0  ? int_value((int128_t)traits->size * 8)
           : strcmp(name, "dtype") == 0 ? dtype_value((DType)self.integer)
                                        : NO_VALUE;
}

static Value finfo_attribute(Python *py, Value self, const char *name) {
    DType dtype = (DType)self.integer;
    int fraction = dtype_traits[dtype].fraction_bits, lowest = 1 - highest_exponent(dtype);
    int precision = (int)(fraction * log10(2));
    const struct {
        const char *name;
        double value;
    } limits[] = {
        {"eps", ldexp(1, -fraction)},
        {"epsneg", ldexp(1, -fraction - 1)},
        {"max", largest_float(dtype)},
        {"min", -largest_float(dtype)},
        {"tiny", ldexp(1, lowest)},
        {"smallest_normal", ldexp(1, lowest)},
        {"smallest_subnormal", ldexp(1, lowest - fraction)},
        {"resolution", 1 / pow(10, precision)},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (strcmp(name, limits[i].name) == 0)
            return array_cast(py, float_value(limits[i].value), dtype);
    return strcmp(name, "precision") == 0 ? int_value(precision)
           : strcmp(name, "nmant") == 0   ? int_value(fraction)
                                          : iinfo_attribute(py, self, name);
}

static const Type dtype_type = {"numpy.dtype", .attribute = dtype_attribute,
                                .binary = compare_dtypes, .format = format_dtype};
static const Type scalar_type = {"type", .call = call_scalar_type, .binary = compare_dtypes,
                                 .is_instance = is_scalar_of};
static const Type abstract_type = {"abstract type", .call = call_abstract_type,
                                   .binary = compare_dtypes, .is_instance = is_scalar_of};
static const Type finfo_type = {"numpy.finfo", .attribute = finfo_attribute};
static const Type iinfo_type = {"numpy.iinfo", .attribute = iinfo_attribute};

/* Where None is float64. */
static bool named_dtype(Python *py, Value value, DType *dtype) {
    bool is_read = dtype_argument(py, value, dtype);
    *dtype = *dtype ? *dtype : DTYPE_FLOAT64;
    return is_read;
}

static Value np_dtype(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    DType dtype;
    return named_dtype(py, arguments[0], &dtype) ? dtype_value(dtype) : NO_VALUE;
}

static Value np_info(Python *py, const Function *function, const Value *arguments) {
    DType dtype;
    if (!dtype_argument(py, arguments[0], &dtype))
        return NO_VALUE;
    if (!dtype_in(dtype, (DTypeSet)function->variant))
        return refuse(py, "%s does not take %s: finfo is for floats, and iinfo for integers",
                      function->name, dtype ? dtype_name(dtype) : "None");
    return (Value){dtype_in(dtype, DTYPES_FLOAT) ? &finfo_type : &iinfo_type, .integer = dtype};
}

static Value np_issubdtype(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    DType child, parent;
    if (!named_dtype(py, arguments[0], &child))
        return NO_VALUE;
    if (arguments[1].type == &abstract_type)
        return bool_value(dtype_in(child, (DTypeSet)arguments[1].integer));
    if (!named_dtype(py, arguments[1], &parent))
        return NO_VALUE;
    return bool_value(dtype_in(parent, DTYPES_TIME) ? dtype_in(child, time_kind(parent))
                                                    : child == parent);
}

/* A dtype takes part as a scalar of its own would. */
static Value np_result_type(Python *py, const Function *function, const Value *arguments) {
    const Sequence *given = sequence_of(arguments[0]);
    if (given->count == 0)
        return refuse(py, "%s takes at least one array or dtype", function->name);
    Value operands = list_new(py, NULL, 0);
    DType dtype;
    for (size_t i = 0; i < given->count; i++) {
        Value item = given->items[i];
        if (!is_array(item) && !is_weak(item) && item.type != &bool_type)
            item = named_dtype(py, item, &dtype) ? as_array(py, int_value(0), dtype) : NO_VALUE;
        if (!list_append(py, operands, item))
            return NO_VALUE;
    }
    if (!result_dtype(py, sequence_of(operands)->items, given->count, &dtype))
        return NO_VALUE;
    return dtype == DTYPE_STRING ? refuse(py, "the dtype of strings is not supported")
                                 : dtype_value(dtype);
}

static Value np_promote_types(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return NP(py, "result_type", NP(py, "dtype", arguments[0]), NP(py, "dtype", arguments[1]));
}

const Function dtype_objects_functions[] = {
    {"dtype", "dtype", np_dtype},
    {"finfo", "dtype", np_info, .variant = DTYPES_FLOAT},
    {"iinfo", "int_type", np_info, .variant = DTYPES_INTEGER},
    {"issubdtype", "arg1, arg2", np_issubdtype},
    {"result_type", "*arrays_and_dtypes", np_result_type},
    {"promote_types", "type1, type2, /", np_promote_types},
    {0},
};
