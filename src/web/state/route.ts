import { shallowRef } from "vue";
import { stored } from "./stored.ts";

export interface Route {
  screen: string;
  /** The session that is shown. */
  id?: string;
  /** One of its subagents, whose transcript is shown in place of its own. */
  subagentId?: string;
}

export const token = stored("token", "");

function read(): Route {
  const given = /^#token=([\w-]+)/.exec(location.hash)?.[1];
  if (given) {
    token.value = given;
    history.replaceState(null, "", "#/");
  }
  const [, screen = "", id, subagentId] = location.hash.split("/");
  return screen === "session" ? { screen, id, subagentId } : { screen };
}

export const route = shallowRef(read());
addEventListener("hashchange", () => (route.value = read()));

export const sessionLink = (id: string, subagentId?: string): string =>
  `#/session/${id}${subagentId ? `/${subagentId}` : ""}`;

export function go(link: string): void {
  location.hash = link;
}
