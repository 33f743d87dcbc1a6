import { isDeepStrictEqual } from 'node:util';
import { declaredScenario, INLINE_METHOD, titleOf, type ScenarioClass } from '../../../decorators/scenario';
import { entry } from '../../model/memo';
import type { Plan } from '../../model/plan';
import { InputError } from '../../model/problem';
import type { ProjectConfig } from '../../project/config';
import { readText } from '../../project/files';
import { fromRoot, livingCases } from '../../project/inline-cases';
import { writePlanFile } from '../../project/plan-file';
import { chooseSettings } from '../../project/settings';
import { toStore } from '../../project/up-to-date';
import type { InlineCase } from '../../read/scenarios/inline';
import type { Suite } from '../../read/suite';
import { withLock } from '../lock';
import { storedPlan } from './stored';

const NO_PLAN: Plan = { groups: [], unsolved: [], lowerBound: 0, perCaseRows: 0, cutShort: false };

/** By file, the titles of the inline cases that it has declared in this process, those of skipped tests too. */
const declared = new Map<string, Set<string>>();

function fileOf(scenario: ScenarioClass): string {
  return declaredScenario(scenario)?.place.file ?? '';
}

export function noteInline(scenario: ScenarioClass): void {
  entry(declared, fileOf(scenario), () => new Set()).add(titleOf(scenario, INLINE_METHOD));
}

function recordingsOf({ recordings }: Suite): InlineCase[] {
  return Array.from(recordings, ([scenario, paths]) => {
    const [title, file] = [titleOf(scenario, INLINE_METHOD), fileOf(scenario)];
    return { title, file, ...(!readText(file).includes(title) && { computed: true }), paths };
  });
}

/** The plan's recordings with these in place of older ones, and without those that their files no longer declare. */
function merged(stored: readonly InlineCase[], fresh: readonly InlineCase[]): InlineCase[] {
  const byTitle = new Map(
    stored
      .filter(({ file, title }) => declared.get(file)?.has(title) ?? true)
      .map((each) => [each.title, each]),
  );
  for (const each of fresh) {
    const other = byTitle.get(each.title);
    if (other && other.file !== each.file && !other.computed) {
      const cause = `There is already a case "${each.title}", in ${other.file}.`;
      throw new InputError([
        { place: { file: each.file }, cause, fix: 'Give one of the two tests another title.' },
      ]);
    }
    byTitle.set(each.title, each);
  }
  return [...byTitle.values()];
}

/** Puts the suite's inline cases in the plan, where the command and other test files find them. Tells if that changed it. */
export async function recordInline(config: ProjectConfig, suite: Suite): Promise<boolean> {
  const fresh = recordingsOf(suite);
  if (fresh.length === 0) return false;
  return withLock(config.plan, async () => {
    const stored =
      storedPlan(config) ?? toStore(NO_PLAN, { ...suite.model, cases: [] }, chooseSettings(config));
    const inline = fromRoot(config, merged(livingCases(config, stored.inline), fresh));
    const byTitle = (cases: readonly InlineCase[] = []): unknown =>
      JSON.parse(JSON.stringify(Object.fromEntries(cases.map((each) => [each.title, each]))));
    if (isDeepStrictEqual(byTitle(inline), byTitle(stored.inline))) return false;
    writePlanFile(config.plan, { ...stored, inline });
    return true;
  });
}
