// Node writes to a pipe in the background, and process.exit() drops what is still waiting.
// This makes it write as it does to a file or a terminal, where its author tried the program.
for (const name of ["stdout", "stderr"]) {
  const { get } = Object.getOwnPropertyDescriptor(process, name);
  let stream;
  Object.defineProperty(process, name, {
    get() {
      if (!stream) {
        stream = get.call(process);
        if (stream._handle) stream._handle.setBlocking(true);
      }
      return stream;
    },
  });
}
