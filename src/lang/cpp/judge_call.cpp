// The part of the call driver that needs the standard library.
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string>

namespace judge_call {
void run();
static std::string mark, line, last_text;

static std::string word() {
    std::string text;
    for (int c; (c = std::getchar()) > ' ';) text += static_cast<char>(c);
    return text;
}

long long next_integer() { return std::strtoll(word().c_str() + 1, nullptr, 10); }
double next_float() { return std::strtod(word().c_str() + 1, nullptr); }
bool last_flag() {
    const bool is_set = next_integer() == 1;
    // This gives back what was read ahead, for a `cin` with a buffer of its own.
    std::fflush(stdin);
    return is_set;
}
const char *next_text(std::size_t &length) {
    const std::string digits = word();
    last_text.clear();
    for (std::size_t at = 1; at < digits.size(); at += 2) {
        last_text += static_cast<char>(std::strtol(digits.substr(at, 2).c_str(), nullptr, 16));
    }
    length = last_text.size();
    return last_text.c_str();
}

void put_number(char tag, long long value) { line += std::string{' ', tag} + std::to_string(value); }
void put_unsigned(unsigned long long value) { line += " i" + std::to_string(value); }
void put_float(double value) {
    char text[40];
    std::snprintf(text, sizeof text, " f%.17g", value);
    line += text;
}
void put_text(const char *text, std::size_t length) {
    const char *digits = "0123456789abcdef";
    line += " s";
    for (std::size_t at = 0; at < length; at++) line += {digits[text[at] >> 4 & 15], digits[text[at] & 15]};
}

void say(const char *kind) {
    std::cout.flush();
    std::printf("%s %s%s\n", mark.c_str(), kind, line.c_str());
    std::fflush(stdout);
    line.clear();
}

static int raised(const char *what, std::initializer_list<std::string> names) {
    const char *own = names.begin()->c_str();
    std::fprintf(stderr, "terminate called after throwing an instance of 'std::%s'\n  what():  %s\n", own, what);
    put_number('a', static_cast<long long>(names.size()));
    for (const std::string &name : names) put_text(name.c_str(), name.size());
    judge_call::say("raised");
    return 1;
}

static int start() {
    mark = word();
    for (int skipped = 0; skipped < 3; skipped++) word();
    // Each error also answers to the Python error that it stands for.
    try {
        judge_call::run();
        return 0;
    } catch (const std::bad_alloc &) {
        throw;
    } catch (const std::invalid_argument &error) {
        return raised(error.what(), {"invalid_argument", "logic_error", "exception", "ValueError", "Exception"});
    } catch (const std::domain_error &error) {
        return raised(error.what(), {"domain_error", "logic_error", "exception", "ValueError", "ZeroDivisionError", "Exception"});
    } catch (const std::out_of_range &error) {
        return raised(error.what(), {"out_of_range", "logic_error", "exception", "IndexError", "KeyError", "Exception"});
    } catch (const std::logic_error &error) {
        return raised(error.what(), {"logic_error", "exception", "Exception"});
    } catch (const std::runtime_error &error) {
        return raised(error.what(), {"runtime_error", "exception", "RuntimeError", "Exception"});
    } catch (const std::exception &error) {
        return raised(error.what(), {"exception", "Exception"});
    }
}
}  // namespace judge_call

extern "C" int __wrap_main() { std::_Exit(judge_call::start()); }
