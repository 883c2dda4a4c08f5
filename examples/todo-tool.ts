// A tool, and how its calls are drawn.
import { type Extension, textResult, Type } from "cairn-agent";

export default {
  name: "todo-tool",
  setup(cairn) {
    const { files } = cairn.env;
    cairn.addTool<{ path: string }>({
      name: "todos",
      description: "List the lines of a file that are marked FIXME.",
      parameters: Type.Object({ path: Type.String() }),
      // The guard judges a call by its effects. A tool that declares none needs approval.
      effects: ({ path }) => [{ kind: "read", path: files.resolve(path) }],
      async execute({ path }) {
        const lines = (await files.read(files.resolve(path))).toString().split(/\r?\n/);
        const rows = lines.flatMap((text, index) =>
          text.includes("FIXME") ? { id: String(index), badge: `line ${index + 1}`, text: text.trim() } : [],
        );
        // The model gets the text. The terminal and the page draw the drawing.
        return textResult(rows.map(({ badge, text }) => `${badge}: ${text}`).join("\n") || "None.", {
          drawing: { title: `${rows.length} in ${path}`, body: { kind: "list", rows } },
        });
      },
    });
  },
} satisfies Extension;
