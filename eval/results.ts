// The folder of one evaluation, which a later process may go on with.
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Result } from "./trial.ts";

export class Results {
  readonly all: Result[];
  /** A run that is taken up again must go on with the same Cairn. */
  readonly dist: string;
  private readonly file: string;

  /** `conditions` are what all results in the folder must have in common. */
  constructor(folder: string, conditions: object) {
    const [stated, wanted] = [join(folder, "conditions.json"), JSON.stringify(conditions)];
    mkdirSync(folder, { recursive: true });
    if (!existsSync(stated)) writeFileSync(stated, wanted);
    const found = readFileSync(stated, "utf8");
    if (found !== wanted) throw new Error(`${folder} has results for ${found}, not ${wanted}. Give another --out.`);

    this.dist = join(folder, "dist");
    if (!existsSync(this.dist)) {
      cpSync(join(import.meta.dirname, "..", "dist"), `${this.dist}.part`, { recursive: true });
      renameSync(`${this.dist}.part`, this.dist);
    }

    this.file = join(folder, "results.jsonl");
    const lines = existsSync(this.file) ? readFileSync(this.file, "utf8").split("\n") : [""];
    // A line that a crash tore would spoil the next.
    if (lines.pop() !== "") writeFileSync(this.file, lines.map((line) => `${line}\n`).join(""));
    this.all = lines.map((line) => JSON.parse(line) as Result);
  }

  add(result: Result): void {
    appendFileSync(this.file, `${JSON.stringify(result)}\n`);
    this.all.push(result);
  }
}
