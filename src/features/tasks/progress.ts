const MOST_FRUITLESS_PUSHES = 3;
/** Mere movement could go on for ever, so it counts only this often between real gains. */
const MOST_MOVES = 10;
/** Durations, clock times, addresses and long numbers differ from run to run of the same failure. */
const NOISE = /\d+(\.\d+)?\s*(ms|s|sec\w*)\b|\d+[.:]\d[\d.:]*|0x[\da-f]+|\d{4,}/gi;

/** Decides whether sending the model back to work is still getting anywhere. */
export class Progress {
  private readonly gained = new Set<string>();
  private readonly seen = new Set<string>();
  private fruitless = 0;
  private moves = 0;
  private fewestLeft: number | undefined;

  /** A new name among the `achieved` is a gain, and so are fewer failures `left` than ever. A new `situation` is a move. */
  allowsPush(achieved: readonly string[], situation: string, left: number = 0): boolean {
    const isGain = achieved.some((item) => !this.gained.has(item)) || left < (this.fewestLeft ?? left);
    this.fewestLeft = Math.min(left, this.fewestLeft ?? left);
    const isMove = !this.seen.has(situation) && this.moves < MOST_MOVES;
    for (const item of achieved) this.gained.add(item);
    this.seen.add(situation);
    this.moves = isGain ? 0 : this.moves + Number(isMove);
    if (isGain || isMove) this.fruitless = 0;
    return ++this.fruitless <= MOST_FRUITLESS_PUSHES;
  }
}

export const withoutNoise = (output: string): string => output.replace(NOISE, "");
