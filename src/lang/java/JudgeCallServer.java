import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;

/** Makes one solution's calls, each with a class loader of its own. `sandbox/server.rs` has the protocol. */
public final class JudgeCallServer extends ClassLoader {
    private static final int LARGEST = 60 << 10;

    private JudgeCallServer() {
        super(JudgeCall.class.getClassLoader().getParent());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        File file = new File(System.getProperty("java.class.path"), name.replace('.', '/').concat(".class"));
        try (RandomAccessFile in = new RandomAccessFile(file, "r")) {
            byte[] bytes = new byte[(int) in.length()];
            in.readFully(bytes);
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException absent) {
            throw new ClassNotFoundException(name);
        }
    }

    public static void main(String[] unused) throws Exception {
        FileInputStream requests = new FileInputStream(FileDescriptor.err);
        FileOutputStream replies = new FileOutputStream(FileDescriptor.err);
        byte[] request = new byte[LARGEST];
        int threads = Thread.activeCount();
        replies.write("ready 0 0 0".getBytes("UTF-8"));
        for (int length; (length = requests.read(request)) > 0; ) {
            ByteArrayOutputStream out = new ByteArrayOutputStream(), errors = new ByteArrayOutputStream();
            System.setIn(new ByteArrayInputStream(new byte[0]));
            System.setOut(new PrintStream(out, false, "UTF-8"));
            System.setErr(new PrintStream(errors, false, "UTF-8"));
            int code = JudgeCall.call(new String(request, 0, length, "UTF-8"), new JudgeCallServer(), out);
            if (code < 0 || Thread.activeCount() != threads || out.size() + errors.size() > LARGEST) break;
            ByteArrayOutputStream reply = new ByteArrayOutputStream();
            reply.write(new StringBuilder().append(code).append(' ').append(out.size()).append('\n').toString().getBytes("UTF-8"));
            out.writeTo(reply);
            errors.writeTo(reply);
            reply.writeTo(replies);
        }
        Runtime.getRuntime().halt(1);
    }
}
