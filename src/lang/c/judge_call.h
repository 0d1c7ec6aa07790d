/* Calls one function of a solution. It includes no header, whose names could clash with the solution's. */
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic error "-Wint-conversion"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
long long judge_next_integer(void);
_Bool judge_next_flag(void);
double judge_next_float(void);
char *judge_next_text(void);
void judge_begin(const char *kind);
void judge_end(void);
void judge_put_nothing(const void *value);
void judge_put_flag(_Bool value);
void judge_put_integer(long long value);
void judge_put_unsigned(unsigned long long value);
void judge_put_float(double value);
void judge_put_letter(char value);
void judge_put_text(const char *value);
void judge_run(void);

void judge_run(void) {
    /* read */
    _Bool judge_wants_arguments = judge_next_flag();
    __extension__ __auto_type judge_value = __builtin_choose_expr(
        __builtin_types_compatible_p(__typeof__(JUDGE_CALL), void), (JUDGE_CALL, (void *)0), JUDGE_CALL);
    judge_begin("returned");
    __extension__ _Generic(judge_value,
        void *: judge_put_nothing, _Bool: judge_put_flag, char: judge_put_letter,
        char *: judge_put_text, const char *: judge_put_text,
        float: judge_put_float, double: judge_put_float, long double: judge_put_float,
        unsigned long: judge_put_unsigned, unsigned long long: judge_put_unsigned,
        default: JUDGE_PUT_WHOLE)(judge_value);
    judge_end();
    if (!judge_wants_arguments) return;
    /* after */
    judge_end();
}
