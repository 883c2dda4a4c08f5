// The first screen: everywhere that a model can come from.
import { loadModels } from "../../config/models-file.ts";
import { presets } from "../../models/discover/presets.ts";
import { baseUrlOf, discover, isUsable } from "../../models/discover/servers.ts";
import { modelName } from "../../protocol/models.ts";
import type { Remark, Words } from "../../protocol/setup.ts";
import type { Candidate, Place } from "./candidate.ts";
import { connectTo, keyStep, presetSource, tryOffer, variableWithKey } from "./connect.ts";
import { downloadWays, useFile } from "./embedded.ts";
import { proveConfigured } from "./finish.ts";
import { piWays } from "./pi.ts";
import { Problem } from "./problems.ts";
import type { Job, Step, Way } from "./wizard.ts";
import { WORDS } from "./words.ts";

const under = (group: Words, ways: Way[]): Way[] => ways.map((way) => ({ ...way, group }));

export async function sourceStep(place: Place, job: Job, remarks: Remark[] = []): Promise<Step> {
  job.report({ label: WORDS.looking });
  const configured = await loadModels(place.home);
  const { servers, locked, loading } = await discover();
  const found = servers.flatMap((source) => source.offers.map((offer): Candidate => ({ source, offer })));
  const usable = found.filter(({ offer }) => isUsable(offer));
  const isAnyRunning = found.length + locked.length + loading.length > 0;

  const running = found.map((candidate): Way => {
    const { source, offer } = candidate;
    return {
      id: `${source.baseUrl} ${source.name}/${offer.id}`,
      label: offer.id,
      detail: WORDS.offer(`${source.label}, ${new URL(source.baseUrl).host}`, offer.window, offer.callsTools === false),
      isSuggested: usable.length === 1 && usable[0] === candidate,
      take: (next) => tryOffer(place, source, offer, next),
    };
  });
  const wantingKeys = locked.map((url): Way => ({
    id: url,
    label: url,
    detail: WORDS.needsKey,
    take: (next) => connectTo(place, url, next),
  }));
  const kept = configured.map((known): Way => ({
    id: `configured ${modelName(known.model)}`,
    label: modelName(known.model),
    take: (next) => proveConfigured(place, known, next),
  }));
  const hosted = presets().map((preset): Way => {
    const variable = variableWithKey(preset.variables);
    const detail = variable && WORDS.keyFound(variable);
    return { id: preset.name, label: preset.label, detail, take: () => keyStep(place, presetSource(preset)) };
  });
  const again: Way = { id: "again", label: WORDS.lookAgain, take: (next) => sourceStep(place, next) };

  return {
    id: "source",
    title: WORDS.connect,
    remarks: [
      ...remarks,
      ...loading.map((url): Remark => ({ tone: "warning", text: WORDS.stillLoading(new URL(url).host) })),
      ...(isAnyRunning ? [] : [{ tone: "plain", text: WORDS.noneRunning } as const]),
    ],
    choices: [
      ...under(WORDS.running, [...running, ...wantingKeys]),
      ...under(WORDS.configured, kept),
      ...under(
        WORDS.noServer,
        downloadWays(place, !isAnyRunning && configured.length === 0, (next) => sourceStep(place, next)),
      ),
      ...under(WORDS.hosted, hosted),
      ...under(WORDS.more, [...piWays(place, (next, said) => sourceStep(place, next, said)), again]),
    ],
    field: { kind: "text", label: WORDS.addressOrFile, take: (text, next) => useTyped(place, text, next) },
  };
}

function useTyped(place: Place, typed: string, job: Job): Promise<Step | undefined> {
  // Windows' "Copy as path" adds quotes, as does dropping a file on a terminal.
  const text = typed.replace(/^(["'])(.*)\1$/, "$2");
  if (/\.gguf$/i.test(text) && !/^https?:/i.test(text))
    return useFile(place, text, job, (next) => sourceStep(place, next));
  // One bare word is more likely a slip, or a key, than a host to look up.
  const baseUrl = /[.:]|^localhost/.test(text) && baseUrlOf(text);
  if (!baseUrl) throw new Problem(WORDS.notAnAddress);
  return connectTo(place, baseUrl, job);
}
