<script setup lang="ts">
import type { Approval } from "../../protocol/permissions.ts";
import { pathInPatch } from "../../view/patch.ts";
import { reasonsToAsk } from "../../view/questions.ts";
import { terminalText } from "../../view/terminal-text.ts";
import { known, t } from "../i18n/index.ts";
import DiffCount from "../text/DiffCount.vue";
import DiffView from "../text/DiffView.vue";
import { useSession } from "./context.ts";

defineProps<{ approval: Approval }>();
const { cwd } = useSession().view.session;
</script>

<template>
  <div class="subject">
    <template v-if="approval.patch">
      <p class="row file">
        <code class="verbatim">{{ terminalText(pathInPatch(approval.patch)) }}</code>
        <DiffCount :patch="approval.patch" />
      </p>
      <DiffView :patch="approval.patch" />
    </template>
    <pre v-else class="verbatim" tabindex="0">{{
      terminalText(approval.command ?? JSON.stringify(approval.args ?? {}, null, 2))
    }}</pre>
  </div>
  <dl>
    <template v-if="approval.crosses.length > 0">
      <dt class="muted">{{ t("Why ask") }}</dt>
      <dd class="verbatim">{{ terminalText(known(reasonsToAsk(approval, cwd).join("\n"))) }}</dd>
    </template>
    <template v-if="approval.review">
      <dt class="muted">{{ t("Reviewer") }}</dt>
      <dd class="verbatim">{{ terminalText(known(approval.review)) }}</dd>
    </template>
    <template v-if="approval.always">
      <dt class="muted">{{ t("“Always” allows") }}</dt>
      <dd><code class="verbatim">{{ terminalText(approval.always.join(", ")) }}</code></dd>
    </template>
  </dl>
</template>

<style scoped>
.subject {
  background: var(--paper);
  border: 1px solid var(--line);
  border-radius: 9px;
}
.file {
  padding: 6px 12px;
  border-bottom: 1px solid var(--line);
}
pre {
  max-height: var(--most);
  padding: 10px 12px;
  overflow-y: auto;
  font-size: var(--small);
}
dl {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  gap: 2px 12px;
  font-size: var(--small);
}
</style>
