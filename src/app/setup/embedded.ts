// The steps that need no server and no key.
import { existsSync, mkdirSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { totalmem } from "node:os";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expandTilde } from "../../config/home.ts";
import { download } from "../../models/embedded/download.ts";
import { factsOf } from "../../models/embedded/index.ts";
import { install, isInstalled } from "../../models/embedded/install.ts";
import { hubUrl, type Weights, WEIGHTS, weightsFor } from "../../models/embedded/weights.ts";
import type { Words } from "../../protocol/setup.ts";
import { claim } from "../../system/lock.ts";
import { type Place, type Source, unsaved } from "./candidate.ts";
import { prove } from "./finish.ts";
import { explain, Problem } from "./problems.ts";
import type { Job, Step, Way } from "./wizard.ts";
import { WORDS } from "./words.ts";

const FILE_WINDOW = 16_384;

type Take = Way["take"];

const engineFolder = ({ home }: Place): string => join(home, "embedded");
const fileOf = ({ home }: Place, { path }: Weights): string => join(home, "models", basename(path));

/** Names what `proceed` would fetch, and asks first. A stray Enter declines. */
function withConsent(place: Place, fetched: Words[], proceed: Take, decline: Take): Take {
  const all = isInstalled(engineFolder(place)) ? fetched : [...fetched, WORDS.engineSize];
  if (all.length === 0) return proceed;
  return () => ({
    id: "consent",
    title: WORDS.askDownload,
    remarks: [...all, WORDS.keptIn(place.home)].map((text) => ({ tone: "plain", text })),
    choices: [
      { id: "no", label: WORDS.decline, isSuggested: true, take: decline },
      { id: "yes", label: WORDS.consent, take: proceed },
    ],
  });
}

export function downloadWays(place: Place, isSuggested: boolean, decline: Take): Way[] {
  const { host } = hubUrl("");
  const fitting = weightsFor(Math.min(totalmem(), process.constrainedMemory() || Infinity));
  const wayTo = (weights: Weights): Way => ({
    id: weights.name,
    label: WORDS.download(weights.name, weights.bytes),
    detail: WORDS.downloadDetail(host, weights.memory),
    take: withConsent(
      place,
      existsSync(fileOf(place, weights)) ? [] : [WORDS.weightsSize(weights.name, weights.bytes, host)],
      (job) => useWeights(place, weights, job),
      decline,
    ),
  });
  const sizes: Step = { id: "download", title: WORDS.otherSize, choices: WEIGHTS.map(wayTo) };
  return [
    { ...wayTo(fitting), id: "embedded", isSuggested },
    { id: "download", label: WORDS.otherSize, take: () => sizes },
  ];
}

async function installEngine(place: Place, job: Job): Promise<void> {
  const folder = engineFolder(place);
  if (!isInstalled(folder)) job.report({ label: WORDS.installing });
  await install(folder, job.signal, place.proxy);
}

async function useWeights(place: Place, weights: Weights, job: Job): Promise<Step> {
  const { name, path, bytes: total, window } = weights;
  // First, since it is the quicker to fail.
  await installEngine(place, job);
  mkdirSync(join(place.home, "models"), { recursive: true });
  const file = fileOf(place, weights);
  const lock = claim(file);
  if ("heldBy" in lock) throw new Problem(WORDS.downloadBusy(lock.heldBy));
  const labels = { downloading: WORDS.downloading(name), verifying: WORDS.verifying };
  job.report({ label: labels.downloading });
  try {
    await download({
      ...weights,
      url: hubUrl(path),
      file,
      proxy: place.proxy,
      signal: job.signal,
      onProgress: (stage, done) => job.report({ label: labels[stage], bytes: { done, total } }),
    });
  } catch (error) {
    throw new Problem(WORDS.downloadFailed(explain(error)));
  } finally {
    lock.release();
  }
  return run(place, { file, id: name, window }, job);
}

export async function useFile(place: Place, given: string, job: Job, decline: Take): Promise<Step | undefined> {
  const file = resolve(place.cwd, expandTilde(given));
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new Problem(WORDS.noFile(file));
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(4), 0, 4, 0).finally(() => handle.close());
  if (buffer.toString() !== "GGUF") throw new Problem(WORDS.notGguf(file));
  const proceed: Take = async (next) => {
    await installEngine(place, next);
    return run(place, { file, id: basename(file).replace(/\.gguf$/i, ""), window: FILE_WINDOW }, next);
  };
  return withConsent(place, [], proceed, decline)(job);
}

async function run(
  place: Place,
  { file, id, window }: { file: string; id: string; window: number },
  job: Job,
): Promise<Step> {
  job.report({ label: WORDS.loading(id) });
  const source: Source = {
    name: "embedded",
    label: id,
    baseUrl: pathToFileURL(file).href,
    api: "embedded",
    offers: [],
  };
  const { trainedWindow, thinks } = await factsOf(unsaved({ source, offer: { id } }, place.home).model, job.signal);
  return prove(place, { source, offer: { id, window: Math.min(window, trainedWindow), thinks } }, job);
}
