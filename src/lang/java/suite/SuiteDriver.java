package judge.suite;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Lists or runs the tests of some classes. `judging/suite/protocol.rs` has what is said. It keeps to Java 8 and
 * JUnit 5.3, since a course may.
 */
public final class SuiteDriver implements TestExecutionListener {
    private final PrintStream out = System.out;
    private final PrintStream err = System.err;
    private final FileOutputStream channel = new FileOutputStream(FileDescriptor.out);
    private final List<String[]> wanted = new ArrayList<>();
    private final String[] classes;
    private final String mark;
    private final String mode;
    private Launcher launcher;
    /** The tests of the present execution, each with its index in the request. */
    private final Map<String, Integer> running = new LinkedHashMap<>();
    private final Map<Integer, String> results = new LinkedHashMap<>();
    private final List<TestIdentifier> made = new ArrayList<>();
    private String spoiled;
    private volatile String current = "";
    private double started;
    private double lap;

    private SuiteDriver(String[] classes) throws IOException {
        BufferedReader request = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        this.classes = classes;
        mark = request.readLine();
        mode = request.readLine();
        request.readLine();
        for (String line; (line = request.readLine()) != null; ) wanted.add(line.split("\t"));
    }

    public static void main(String[] arguments) throws Exception {
        SuiteDriver driver = new SuiteDriver(arguments[0].isEmpty() ? new String[0] : arguments[0].split(","));
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                driver.nameExit();
            }
        });
        try {
            driver.launcher = LauncherFactory.create();
            driver.launcher.discover(request(new ArrayList<>()));
        } catch (LinkageError | RuntimeException | java.util.ServiceConfigurationError unfit) {
            driver.say(Words.outcome("missing", Words.unfit(unfit)));
            Runtime.getRuntime().halt(0);
        }
        if (driver.mode.equals("list")) {
            driver.list();
        } else {
            driver.run();
        }
        // A thread that is still running must not hold up a test that is over.
        Runtime.getRuntime().halt(0);
    }

    private static LauncherDiscoveryRequest request(List<DiscoverySelector> selectors) {
        return LauncherDiscoveryRequestBuilder.request()
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .selectors(selectors)
                .build();
    }

    /** With the classes nested in them, as a scan of the class path would find them. */
    private List<DiscoverySelector> allClasses() throws ClassNotFoundException {
        List<Class<?>> found = new ArrayList<>();
        for (String name : classes) found.add(Class.forName(name, false, Thread.currentThread().getContextClassLoader()));
        List<DiscoverySelector> selectors = new ArrayList<>();
        for (int at = 0; at < found.size(); at++) {
            selectors.add(DiscoverySelectors.selectClass(found.get(at)));
            for (Class<?> nested : found.get(at).getDeclaredClasses()) {
                if (java.lang.reflect.Modifier.isStatic(nested.getModifiers())) found.add(nested);
            }
        }
        return selectors;
    }

    private static void addLeaves(TestPlan plan, Iterable<TestIdentifier> nodes, List<TestIdentifier> leaves) {
        for (TestIdentifier node : nodes) {
            if (plan.getChildren(node).isEmpty() && node.getParentId().isPresent()) leaves.add(node);
            addLeaves(plan, plan.getChildren(node), leaves);
        }
    }

    private List<TestIdentifier> leaves() throws ClassNotFoundException {
        TestPlan whole = launcher.discover(request(allClasses()));
        List<TestIdentifier> leaves = new ArrayList<>();
        addLeaves(whole, whole.getRoots(), leaves);
        return leaves;
    }

    /** Parameterized and dynamic tests are made only when their method runs. */
    private void list() throws ClassNotFoundException {
        List<TestIdentifier> leaves = leaves();
        List<DiscoverySelector> makers = new ArrayList<>();
        for (TestIdentifier leaf : leaves) {
            if (!leaf.isTest()) makers.add(DiscoverySelectors.selectUniqueId(leaf.getUniqueId()));
        }
        if (!makers.isEmpty()) launcher.execute(request(makers), this);
        List<String> listed = new ArrayList<>();
        for (TestIdentifier leaf : leaves) {
            if (leaf.isTest()) listed.add(Words.described(leaf));
            for (int at = 0; !leaf.isTest() && at < made.size(); at++) {
                if (holds(leaf.getUniqueId(), made.get(at).getUniqueId())) listed.add(Words.described(made.get(at)));
            }
        }
        say(spoiled != null ? spoiled : Words.outcome("passed", "").concat(",\"tests\":[" + String.join(",", listed) + "]"));
    }

    private void run() throws Exception {
        boolean isApart = mode.equals("apart");
        Surroundings surroundings = isApart ? new Surroundings() : null;
        started = Surroundings.processSeconds();
        say("\"status\":\"ready\"");
        if (mode.equals("file")) {
            List<TestIdentifier> leaves = leaves();
            for (int index = 0; index < wanted.size(); index++) running.put(idAmong(leaves, wanted.get(index)), index);
            execute(allClasses());
        }
        for (int index = 0; index < wanted.size() && !mode.equals("file"); index++) {
            if (isApart) surroundings.begin();
            String[] test = wanted.get(index);
            // JUnit 4 puts a test's parameters in its id.
            String id = test[0].contains("junit-vintage") && test[0].contains("%5B") ? idAmong(leaves(), test) : test[0];
            running.put(id, index);
            List<DiscoverySelector> selectors = new ArrayList<>();
            selectors.add(DiscoverySelectors.selectUniqueId(id));
            execute(selectors);
            if (isApart) {
                if (spoiled != null) return;
                say(results.get(index).concat(surroundings.errors()));
                if (!surroundings.restore()) return;
            }
        }
    }

    private static String idAmong(List<TestIdentifier> leaves, String[] test) {
        List<String> family = new ArrayList<>();
        for (TestIdentifier leaf : leaves) {
            if (leaf.getUniqueId().equals(test[0])) return test[0];
            if (leaf.isTest() && Words.family(leaf).equals(test[1])) family.add(leaf.getUniqueId());
        }
        return !family.isEmpty() && family.size() == Integer.parseInt(test[3]) ? family.get(Integer.parseInt(test[2])) : test[0];
    }

    private void execute(List<DiscoverySelector> selectors) {
        lap = Surroundings.threadSeconds();
        String otherwise = Words.outcome("absent", "the test was not found with this solution");
        try {
            launcher.execute(request(selectors), this);
        } catch (org.junit.platform.commons.JUnitException unresolved) {
            otherwise = otherwise.concat(",\"trace\":").concat(Words.quoted(unresolved.toString()));
        }
        for (int index : running.values()) {
            if (!results.containsKey(index)) report(index, otherwise);
        }
        running.clear();
    }

    private static boolean holds(String outer, String id) {
        return id.startsWith(outer) && (id.length() == outer.length() || id.charAt(outer.length()) == '/');
    }

    /** What befalls a container befalls each of its tests that has not failed by itself. */
    private void befall(String id, String result) {
        for (Map.Entry<String, Integer> test : running.entrySet()) {
            String earlier = results.get(test.getValue());
            if (holds(id, test.getKey()) && (earlier == null || earlier.startsWith("\"status\":\"passed"))) report(test.getValue(), result);
        }
    }

    private void report(int index, String result) {
        double last = lap;
        lap = Surroundings.threadSeconds();
        results.put(index, new StringBuilder(result).append(",\"index\":").append(index).append(",\"cpu\":").append(started + lap - last).toString());
        if (!mode.equals("apart")) say(results.get(index));
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        current = test.getUniqueId();
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (test.isTest()) made.add(test);
        befall(test.getUniqueId(), Words.outcome("skipped", String.valueOf(reason)));
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (test.isTest()) made.add(test);
        Integer index = running.get(test.getUniqueId());
        if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
            if (index != null) report(index, Words.outcome("passed", ""));
            else if (test.isTest() && mode.equals("file")) say("\"status\":\"ready\"");
            return;
        }
        Throwable thrown = result.getThrowable().orElseGet(AssertionError::new);
        boolean isAborted = result.getStatus() == TestExecutionResult.Status.ABORTED;
        String fault = Words.fault(thrown, isAborted);
        // The JVM may be harmed, or the error may come of the test's own class loader.
        boolean isOdd = thrown instanceof OutOfMemoryError || thrown instanceof LinkageError && !fault.contains("uncompiled");
        if (spoiled == null && (mode.equals("list") ? !test.isTest() && !isAborted : isOdd)) spoiled = fault;
        if (thrown instanceof OutOfMemoryError) System.err.println(thrown);
        befall(test.getUniqueId(), fault);
    }

    /** Runs while the JVM shuts down. */
    private void nameExit() {
        for (StackTraceElement[] frames : Thread.getAllStackTraces().values()) {
            for (int at = frames.length - 2; at >= 0; at--) {
                if (frames[at].getMethodName().equals("exit") && frames[at].getClassName().startsWith("java.lang.")) {
                    StackTraceElement caller = frames[at + 1];
                    String fault = Words.outcome("error", "System.exit at " + caller.getFileName() + ":" + caller.getLineNumber() + " ended the test; return a value or throw instead");
                    if (running.isEmpty()) say(fault);
                    for (Map.Entry<String, Integer> test : running.entrySet()) {
                        if (test.getKey().equals(current) || running.size() == 1) say(fault + ",\"index\":" + test.getValue());
                    }
                    Runtime.getRuntime().halt(0);
                }
            }
        }
    }

    private void say(String fields) {
        out.flush();
        err.flush();
        try {
            channel.write(new StringBuilder(mark).append(" {").append(fields).append("}\n").toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException closed) {
            Runtime.getRuntime().halt(1);
        }
    }
}
