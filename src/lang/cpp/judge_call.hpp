// Calls one function of a solution. It includes no header, whose names could clash with the solution's.
// It is C++11, since a course may ask for that.
namespace judge_call {
typedef decltype(sizeof 0) Size;
long long next_integer();
double next_float();
bool last_flag();
const char *next_text(Size &length);
void put_number(char tag, long long value);
void put_unsigned(unsigned long long value);
void put_float(double value);
void put_text(const char *text, Size length);
void say(const char *kind);

// An overload whose last parameter is `int` is preferred to one with `long`.
inline void get(long long &value, int) { value = next_integer(); }
inline void get(int &value, int) { value = static_cast<int>(next_integer()); }
inline void get(bool &value, int) { value = next_integer() == 1; }
inline void get(double &value, int) { value = next_float(); }
template <class T> auto get(T &value, int) -> decltype(void(value.c_str())) {
    Size length = 0;
    const char *text = next_text(length);
    value.assign(text, length);
}
template <class T> void get(T &items, long) {
    for (long long left = next_integer(); left > 0; left--) {
        typename T::value_type item;
        judge_call::get(item, 0);
        items.push_back(item);
    }
}

inline void put(bool value, int) { put_number('b', value); }
inline void put(char value, int) { put_text(&value, 1); }
inline void put(int value, int) { put_number('i', value); }
inline void put(long value, int) { put_number('i', value); }
inline void put(long long value, int) { put_number('i', value); }
inline void put(unsigned value, int) { put_unsigned(value); }
inline void put(unsigned long value, int) { put_unsigned(value); }
inline void put(unsigned long long value, int) { put_unsigned(value); }
inline void put(double value, int) { put_float(value); }
inline void put(long double value, int) { put_float(static_cast<double>(value)); }
inline void put(const char *text, int) { put_text(text, __builtin_strlen(text)); }
template <class T> auto put(const T &text, int) -> decltype(put_text(text.c_str(), text.size())) {
    put_text(text.c_str(), text.size());
}
template <class T> auto put(const T &items, long) -> decltype(void(items.capacity())) {
    put_number('a', static_cast<long long>(items.size()));
    for (Size at = 0; at < items.size(); at++) judge_call::put(items[at], 0);
}

template <class T> struct IfVoid {};
template <> struct IfVoid<void> { typedef void Type; };

template <class... A> auto attempt(int, A &...a) -> decltype(judge_call::put(JUDGE_FUNCTION(a...), 0)) {
    judge_call::put(JUDGE_FUNCTION(a...), 0);
    judge_call::say("returned");
}
template <class... A> auto attempt(int, A &...a) -> typename IfVoid<decltype(JUDGE_FUNCTION(a...))>::Type {
    JUDGE_FUNCTION(a...);
    put_number('n', 0);
    judge_call::say("returned");
}
template <class... A> void attempt(long, A &...) {
    put_number('a', 1);
    judge_call::put("declare it as `/* wanted */`", 0);
    judge_call::say("mismatch");
}

void run() {
    /* read */
    const bool wants_arguments = judge_call::last_flag();
    judge_call::put(true, 0);
    judge_call::say("loaded");
    judge_call::attempt(0 /* arguments */);
    if (!wants_arguments) return;
    /* after */
    judge_call::say("after");
}
}  // namespace judge_call
