// Lists or runs tests of GoogleTest or Catch2. `judging/suite/protocol.rs` has what is said.
// The linker starts this in place of `main`.
#if defined(JUDGE_GTEST)
#include <gtest/gtest.h>
#elif __has_include("catch_amalgamated.cpp")
#define CATCH_AMALGAMATED_CUSTOM_MAIN
#include "catch_amalgamated.cpp"
#elif __has_include("catch.hpp")
#define CATCH_CONFIG_RUNNER
#include "catch.hpp"
#elif __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_all.hpp>
#include <catch2/interfaces/catch_interfaces_registry_hub.hpp>
#include <catch2/internal/catch_test_case_registry_impl.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#elif __has_include(<catch2/catch.hpp>)
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#else
#error Catch2 is not installed; apt install catch2, or put catch.hpp in the suite's folder
#endif

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <iostream>
#include <string>
#include <vector>

namespace {
std::string mark, mode, listed, message, trace, status = "passed";
std::vector<std::string> wanted;
int channel, last = -1;
std::clock_t lap;

std::string quote(const std::string &text) {
    std::string json = "\"";
    for (unsigned char c : text.substr(0, 20000)) {
        char code[8];
        std::snprintf(code, sizeof code, "\\u%04x", c);
        json += c < ' ' || c == '"' || c == '\\' ? std::string(code) : std::string(1, static_cast<char>(c));
    }
    return json + "\"";
}

void say(const std::string &fields) {
    std::cout.flush();
    std::fflush(nullptr);
    dprintf(channel, "%s {%s}\n", mark.c_str(), fields.c_str());
}

void add_to_list(const std::string &id, const std::string &name, const std::string &owner, long line) {
    listed += (listed.empty() ? "{\"id\":" : ",{\"id\":") + quote(id) + ",\"name\":" + quote(name) +
              ",\"owner\":" + quote(owner) + ",\"line\":" + std::to_string(line) + "}";
}

void note(const char *kind, const std::string &said, const char *file, long line) {
    if (status == "passed") status = kind, message = said;
    if (trace.size() < 4000) trace += (file ? file + (":" + std::to_string(line)) + "\n" : "") + said + "\n";
}

void report(int index) {
    const double seconds = static_cast<double>(std::clock() - lap) / CLOCKS_PER_SEC;
    say(index < 0 ? "\"status\":\"ready\""
                  : "\"status\":" + quote(status) + ",\"message\":" + quote(message) + ",\"trace\":" + quote(trace) +
                        ",\"index\":" + std::to_string(index) + ",\"cpu\":" + std::to_string(seconds));
    last = status == "passed" ? index : -1;
    status = "passed", message = trace = "", lap = std::clock();
}

void report(const std::string &id) {
    const auto found = std::find(wanted.begin(), wanted.end(), id);
    report(found == wanted.end() ? -1 : static_cast<int>(found - wanted.begin()));
}

#ifdef JUDGE_GTEST
std::string id_of(const testing::TestInfo &test) { return test.test_suite_name() + ("." + std::string(test.name())); }

struct Listener : testing::EmptyTestEventListener {
    void OnTestPartResult(const testing::TestPartResult &part) override {
        if (!part.passed()) note(part.skipped() ? "skipped" : "failed", part.summary(), part.file_name(), part.line_number());
    }
    void OnTestEnd(const testing::TestInfo &test) override { report(id_of(test)); }
    // What fails in tearing a suite down is the last test's.
    void OnTestSuiteEnd(const testing::TestSuite &) override {
        if (status != "passed") report(last);
    }
};

extern "C" int __real_main(int, char **);

void serve(int count, char **words) {
    testing::InitGoogleTest(&count, words);
    testing::UnitTest &all = *testing::UnitTest::GetInstance();
    for (int suite = 0; suite < all.total_test_suite_count(); suite++) {
        for (int at = 0; mode == "list" && at < all.GetTestSuite(suite)->total_test_count(); at++) {
            const testing::TestInfo &test = *all.GetTestSuite(suite)->GetTestInfo(at);
            if (id_of(test).find("DISABLED_") == std::string::npos) add_to_list(id_of(test), test.name(), test.test_suite_name(), test.line());
        }
    }
    if (mode == "list") return;
    if (mode != "file") testing::GTEST_FLAG(filter) = wanted.at(0);
    delete all.listeners().Release(all.listeners().default_result_printer());
    all.listeners().Append(new Listener);
    __real_main(count, words);
}
#else
#if CATCH_VERSION_MAJOR >= 3
typedef Catch::EventListenerBase Base;
#define INFO_OF(test) (test).getTestCaseInfo()
#define NAME_OF(stats) (stats).testInfo->name
#else
typedef Catch::TestEventListenerBase Base;
#define INFO_OF(test) (test)
#define NAME_OF(stats) (stats).testInfo.name
#endif

struct Listener : Base {
    using Base::Base;
    auto assertionEnded(const Catch::AssertionStats &stats) -> decltype(Base::assertionEnded(stats)) override {
        const Catch::AssertionResult &result = stats.assertionResult;
        // The program is about to die of a signal, which the judge names.
        is_dying |= result.getResultType() == Catch::ResultWas::FatalErrorCondition;
        if (!result.isOk()) {
            std::string said = result.hasExpression() ? result.getExpressionInMacro() + " is " + result.getExpandedExpression() : "";
            for (const auto &info : stats.infoMessages) said += (said.empty() ? "" : "; ") + std::string(info.message);
            const bool threw = result.getResultType() == Catch::ResultWas::ThrewException;
            note(threw ? "error" : "failed", said, result.getSourceInfo().file, static_cast<long>(result.getSourceInfo().line));
        }
        return static_cast<decltype(Base::assertionEnded(stats))>(true);
    }
    void testCaseEnded(const Catch::TestCaseStats &stats) override {
#if CATCH_VERSION_MAJOR > 3 || CATCH_VERSION_MAJOR == 3 && CATCH_VERSION_MINOR >= 3
        if (stats.totals.testCases.skipped) note("skipped", "SKIP()", nullptr, 0);
#endif
        if (!is_dying) report(std::string(NAME_OF(stats)));
    }
    bool is_dying = false;
};
CATCH_REGISTER_LISTENER(Listener)

void serve(int, char **words) {
    Catch::Session session;
    std::string name;
    for (char c : mode == "alone" ? wanted.at(0) : "") name += std::string(std::isalnum(static_cast<unsigned char>(c)) || c == ' ' ? "" : "\\") + c;
    const char *arguments[] = {words[0], "-o", "/dev/null", "--order", "decl", name.c_str()};
    session.applyCommandLine(name.empty() ? 5 : 6, arguments);
    if (mode != "list") return void(session.run());
    for (const auto &test : Catch::getAllTestCasesSorted(session.config())) {
        const auto &info = INFO_OF(test);
        if (!info.isHidden() && !info.okToFail()) add_to_list(info.name, info.name, "", static_cast<long>(info.lineInfo.line));
    }
}
#endif
}  // namespace

#ifdef JUDGE_GTEST
// A test file's own takes its place.
__attribute__((weak)) int main(int, char **) { return RUN_ALL_TESTS(); }
#endif

extern "C" int __wrap_main(int count, char **words) {
    std::string line;
    std::getline(std::getline(std::getline(std::cin, mark), mode), line);
    while (std::getline(std::cin, line)) wanted.push_back(line.substr(0, line.find('\t')));
    std::cin.clear();
    channel = dup(1);
    if (mode != "list") say("\"status\":\"ready\"");
    serve(count, words);
    if (mode == "list") say("\"status\":\"passed\",\"tests\":[" + listed + "]");
    _exit(0);
}
