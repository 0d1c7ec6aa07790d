import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles many solutions. `sandbox/helpers/server.rs` and `build/shared_work.rs` have the protocol.
 *
 * <p>Each is a task of its own, in memory, with no class path and no annotation processor. They share only the JDK.
 */
public final class JudgeCompiler extends ForwardingJavaFileManager<JavaFileManager> {
    private static final int LARGEST = 180 << 10;
    private final List<Held> made = new ArrayList<>();
    private final ByteBuffer request;

    private static final class Held extends SimpleJavaFileObject {
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        Held(String name, Kind kind) throws URISyntaxException {
            super(new URI("held", null, "/".concat(name), null), kind);
        }

        @Override
        public CharSequence getCharContent(boolean ignoresErrors) throws IOException {
            return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.toByteArray()));
        }

        @Override
        public OutputStream openOutputStream() {
            return bytes;
        }
    }

    private JudgeCompiler(JavaFileManager jdk, ByteBuffer request) {
        super(jdk);
        this.request = request;
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location where, String name, JavaFileObject.Kind kind, FileObject source) throws IOException {
        try {
            made.add(new Held(name.replace('.', '/').concat(kind.extension), kind));
            return made.get(made.size() - 1);
        } catch (URISyntaxException odd) {
            throw new IOException(odd);
        }
    }

    private String word() {
        int start = request.position();
        while (request.get() != 0) continue;
        return new String(request.array(), start, request.position() - 1 - start, StandardCharsets.UTF_8);
    }

    /** Returns what was made, or null. */
    private ByteArrayOutputStream compile(JavaCompiler compiler) throws IOException, URISyntaxException {
        for (int unused = Integer.parseInt(word()); unused > 0; unused--) word();
        List<Held> sources = new ArrayList<>();
        while (request.hasRemaining()) {
            Held source = new Held(word(), JavaFileObject.Kind.SOURCE);
            byte[] text = new byte[Integer.parseInt(word())];
            request.get(text);
            source.bytes.write(text);
            sources.add(source);
        }
        if (!compiler.getTask(new StringWriter(), this, null, Arrays.asList("-proc:none"), null, sources).call()) return null;
        ByteArrayOutputStream files = new ByteArrayOutputStream();
        for (Held file : made) {
            files.write(String.join("\0", file.getName().substring(1), Integer.toString(file.bytes.size()), "").getBytes("UTF-8"));
            file.bytes.writeTo(files);
        }
        return files.size() < LARGEST ? files : null;
    }

    public static void main(String[] unused) throws Exception {
        FileInputStream requests = new FileInputStream(FileDescriptor.err);
        FileOutputStream replies = new FileOutputStream(FileDescriptor.err);
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager jdk = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        jdk.setLocation(StandardLocation.CLASS_PATH, Collections.emptyList());
        byte[] request = new byte[LARGEST];
        replies.write("ready 0 0 0".getBytes("UTF-8"));
        for (int length; (length = requests.read(request)) > 0; ) {
            ByteArrayOutputStream files = new JudgeCompiler(jdk, ByteBuffer.wrap(request, 0, length)).compile(compiler);
            ByteArrayOutputStream reply = new ByteArrayOutputStream();
            reply.write((files == null ? "1 0\n" : "0 ".concat(Integer.toString(files.size())).concat("\n")).getBytes("UTF-8"));
            if (files != null) files.writeTo(reply);
            reply.writeTo(replies);
        }
    }
}
