// Calls one function of a solution. It is C++11, since a course may ask for that.
#pragma GCC diagnostic ignored "-Wunused-function"
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace judge_call {
static std::string mark, line;

static std::string word() {
    std::string text;
    for (int c; (c = std::getchar()) > ' ';) text += static_cast<char>(c);
    return text;
}

static void get(long long &value) { value = std::strtoll(word().c_str() + 1, nullptr, 10); }
static void get(int &value) { value = std::atoi(word().c_str() + 1); }
static void get(double &value) { value = std::strtod(word().c_str() + 1, nullptr); }
static void get(bool &value) { value = word() == "b1"; }
static void get(std::string &value) {
    const std::string text = word();
    for (std::size_t at = 1; at < text.size(); at += 2) {
        value += static_cast<char>(std::strtol(text.substr(at, 2).c_str(), nullptr, 16));
    }
}
template <class T> void get(std::vector<T> &items) {
    for (int left = std::atoi(word().c_str() + 1); left > 0; left--) {
        T item;
        judge_call::get(item);
        items.push_back(item);
    }
}

static void put(const std::string &value) {
    line += " s";
    for (char c : value) line += {"0123456789abcdef"[c >> 4 & 15], "0123456789abcdef"[c & 15]};
}
template <class T> typename std::enable_if<std::is_arithmetic<T>::value>::type put(T value) {
    char text[40];
    if (std::is_same<T, char>::value) return judge_call::put(std::string(1, static_cast<char>(value)));
    if (std::is_same<T, bool>::value) std::snprintf(text, sizeof text, " b%d", static_cast<int>(value));
    else if (std::is_floating_point<T>::value) std::snprintf(text, sizeof text, " f%.17g", static_cast<double>(value));
    else if (std::is_signed<T>::value) std::snprintf(text, sizeof text, " i%lld", static_cast<long long>(value));
    else std::snprintf(text, sizeof text, " i%llu", static_cast<unsigned long long>(value));
    line += text;
}
template <class T> void put(const std::vector<T> &items) {
    line += " a" + std::to_string(items.size());
    for (const T &item : items) judge_call::put(item);
}

static void say(const char *kind) {
    std::cout.flush();
    std::printf("%s %s%s\n", mark.c_str(), kind, line.c_str());
    std::fflush(stdout);
    line.clear();
}

static int raised(const char *what, const std::vector<std::string> &names) {
    std::fprintf(stderr, "terminate called after throwing an instance of 'std::%s'\n  what():  %s\n", names[0].c_str(), what);
    judge_call::put(names);
    judge_call::say("raised");
    return 1;
}

// The first of these three that compiles is the one used.
template <class... A> auto run(int, A &...a) -> decltype(judge_call::put(JUDGE_FUNCTION(a...))) {
    judge_call::put(JUDGE_FUNCTION(a...));
    judge_call::say("returned");
}
template <class... A>
auto run(int, A &...a) -> typename std::enable_if<std::is_void<decltype(JUDGE_FUNCTION(a...))>::value>::type {
    JUDGE_FUNCTION(a...);
    line = " n";
    judge_call::say("returned");
}
template <class... A> void run(long, A &...) {
    judge_call::put(std::vector<std::string>(1, "declare it as `/* wanted */`"));
    judge_call::say("mismatch");
}

static int start() {
    mark = word();
    for (int skipped = 0; skipped < 3; skipped++) word();
    /* read */
    line = " b1";
    judge_call::say("loaded");
    // Each error also answers to the Python error that it stands for.
    try {
        judge_call::run(0 /* arguments */);
        return 0;
    } catch (const std::bad_alloc &) {
        throw;
    } catch (const std::invalid_argument &error) {
        return judge_call::raised(error.what(), {"invalid_argument", "logic_error", "exception", "ValueError", "Exception"});
    } catch (const std::domain_error &error) {
        return judge_call::raised(error.what(), {"domain_error", "logic_error", "exception", "ValueError", "ZeroDivisionError", "Exception"});
    } catch (const std::out_of_range &error) {
        return judge_call::raised(error.what(), {"out_of_range", "logic_error", "exception", "IndexError", "KeyError", "Exception"});
    } catch (const std::logic_error &error) {
        return judge_call::raised(error.what(), {"logic_error", "exception", "Exception"});
    } catch (const std::runtime_error &error) {
        return judge_call::raised(error.what(), {"runtime_error", "exception", "RuntimeError", "Exception"});
    } catch (const std::exception &error) {
        return judge_call::raised(error.what(), {"exception", "Exception"});
    }
}
}  // namespace judge_call

extern "C" int __wrap_main() { std::_Exit(judge_call::start()); }
