// Lists or runs tests of GoogleTest or Catch2. `judging/suite/protocol.rs` has what is said.
// The tests' own `main` runs them, and a listener hears of it. The linker starts this file before that `main`.
#if defined(JUDGE_GTEST)
#include <gtest/gtest.h>
#elif defined(JUDGE_OWN_RUNNER)
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include JUDGE_OWN_RUNNER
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
#error Catch2 is not installed; apt install catch2, or put catch.hpp beside the tests
#endif

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <iostream>
#include <string>
#include <vector>

namespace {
std::string mark, mode, listed, message, trace, status = "passed";
std::vector<std::string> wanted;
int channel, last = -1;
bool has_reported, has_failed;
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

void add_to_list(const std::string &id, const std::string &name, const std::string &owner, long line, const char *parameter) {
    listed += (listed.empty() ? "{\"id\":" : ",{\"id\":") + quote(id) + ",\"name\":" + quote(name) +
              ",\"owner\":" + quote(owner) + ",\"line\":" + std::to_string(line) +
              ",\"parameter\":" + quote(parameter ? parameter : "") + "}";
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
    has_reported |= index >= 0, has_failed |= status != "passed";
    status = "passed", message = trace = "", lap = std::clock();
}

void report(const std::string &id) {
    const auto found = std::find(wanted.begin(), wanted.end(), id);
    report(found == wanted.end() ? -1 : static_cast<int>(found - wanted.begin()));
}

void end_list() {
    say("\"status\":\"passed\",\"tests\":[" + listed + "]");
    _exit(0);
}

// What fails outside any test, as in tearing down, is the last test's.
void report_the_rest() {
    if (status != "passed") report(has_reported || mode != "alone" ? last : 0);
}

#ifdef JUDGE_GTEST
std::string id_of(const testing::TestInfo &test) { return test.test_suite_name() + ("." + std::string(test.name())); }

struct Listener : testing::EmptyTestEventListener {
    void OnTestIterationStart(const testing::UnitTest &all, int) override {
        if (mode != "list") return;
        for (int suite = 0; suite < all.total_test_suite_count(); suite++) {
            for (int at = 0; at < all.GetTestSuite(suite)->total_test_count(); at++) {
                const testing::TestInfo &test = *all.GetTestSuite(suite)->GetTestInfo(at);
                if (test.should_run()) add_to_list(id_of(test), test.name(), test.test_suite_name(), test.line(), test.value_param());
            }
        }
        end_list();
    }
    void OnTestPartResult(const testing::TestPartResult &part) override {
        if (!part.passed()) note(part.skipped() ? "skipped" : "failed", part.summary(), part.file_name(), part.line_number());
    }
    void OnTestEnd(const testing::TestInfo &test) override { report(id_of(test)); }
    void OnTestSuiteEnd(const testing::TestSuite &) override { report_the_rest(); }
    void OnEnvironmentsTearDownEnd(const testing::UnitTest &) override { report_the_rest(); }
};

std::vector<std::string> options() { return {}; }
#else
#if CATCH_VERSION_MAJOR >= 3
typedef Catch::EventListenerBase Base;
#define INFO_OF(test) (test).getTestCaseInfo()
#define ENDED(stats) (*(stats).testInfo)
#else
typedef Catch::TestEventListenerBase Base;
#define INFO_OF(test) (test)
#define ENDED(stats) (stats).testInfo
#endif

// Tests may share a name, and then their tags and their class tell them apart.
const char TAGS[] = " with the tags ";

std::string id_of(const Catch::TestCaseInfo &info) {
    int namesakes = 0;
    for (const auto &test : Catch::getAllTestCasesSorted(*Catch::getCurrentContext().getConfig())) {
        namesakes += INFO_OF(test).name == info.name;
    }
    return namesakes < 2 ? info.name : info.name + TAGS + info.tagsAsString() + std::string(info.className);
}

struct Listener : Base {
    using Base::Base;
    void testRunStarting(const Catch::TestRunInfo &run) override {
        Base::testRunStarting(run);
        if (mode != "list") return;
        const auto &config = *Catch::getCurrentContext().getConfig();
        for (const auto &test : Catch::filterTests(Catch::getAllTestCasesSorted(config), config.testSpec(), config)) {
            const auto &info = INFO_OF(test);
            if (!info.okToFail()) add_to_list(id_of(info), id_of(info), "", static_cast<long>(info.lineInfo.line), nullptr);
        }
        end_list();
    }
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
        if (!is_dying) report(id_of(ENDED(stats)));
    }
    bool is_dying = false;
};
CATCH_REGISTER_LISTENER(Listener)

std::vector<std::string> options() {
    std::vector<std::string> words = {"-o", "/dev/null", "--order", "decl"};
    if (mode != "alone") return words;
    const std::string &id = wanted.at(0);
    const size_t tags = id.find(TAGS), end = id.rfind(']');
    std::string name;
    for (char c : id.substr(0, tags)) name += std::string(std::isalnum(static_cast<unsigned char>(c)) || c == ' ' ? "" : "\\") + c;
    if (tags != std::string::npos && end != std::string::npos && end > tags) name += id.substr(0, end + 1).substr(tags + std::strlen(TAGS));
    words.push_back(name);
    return words;
}
#endif
}  // namespace

// The tests' own `main` takes the place of these.
#ifdef JUDGE_GTEST
__attribute__((weak)) int main(int count, char **words) {
    testing::InitGoogleTest(&count, words);
    return RUN_ALL_TESTS();
}

// `UnitTest::Run`, by which time that `main` has set its filter and its listeners.
extern "C" int __real__ZN7testing8UnitTest3RunEv(testing::UnitTest *);
extern "C" int __wrap__ZN7testing8UnitTest3RunEv(testing::UnitTest *all) {
    if (!mode.empty()) {
        if (mode == "alone") testing::GTEST_FLAG(filter) = wanted.at(0);
        delete all->listeners().Release(all->listeners().default_result_printer());
        all->listeners().Append(new Listener);
    }
    return __real__ZN7testing8UnitTest3RunEv(all);
}
#elif !defined(JUDGE_OWN_RUNNER)
__attribute__((weak)) int main(int count, char **words) { return Catch::Session().run(count, words); }
#endif

extern "C" int __real_main(int, char **);
extern "C" int __wrap_main(int count, char **words) {
    // A death test starts the program again, with flags that say which statement to run.
    if (count > 1) return __real_main(count, words);
    std::string line;
    std::getline(std::getline(std::getline(std::cin, mark), mode), line);
    while (std::getline(std::cin, line)) wanted.push_back(line.substr(0, line.find('\t')));
    std::cin.clear();
    channel = dup(1);
    if (mode != "list") say("\"status\":\"ready\"");
    std::vector<std::string> given = options();
    std::vector<char *> arguments = {words[0]};
    for (std::string &word : given) arguments.push_back(&word[0]);
    arguments.push_back(nullptr);
    const int code = __real_main(static_cast<int>(given.size()) + 1, arguments.data());
    if (mode == "list") end_list();
    if (code != 0 && last >= 0 && !has_failed) note("failed", "the tests' own `main` returned " + std::to_string(code), nullptr, 0);
    if (code == 0 && mode == "alone" && !has_reported) note("absent", "the test was not found with this solution", nullptr, 0);
    report_the_rest();
    _exit(0);
}
