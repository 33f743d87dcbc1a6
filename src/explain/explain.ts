import { stripVTControlCharacters } from 'node:util';
import { casesByName, type Case, type Model } from '../model/case';
import { withoutConditionalValidators } from '../model/conditional';
import { groupFault } from '../model/evaluate/group';
import { countRows, type Group, type Plan, type Strategy, type Unsolved } from '../model/plan';
import type { SessionOptions } from '../plan/session';
import { counted } from '../terminal/output';
import type { Oracle } from './oracle';
import { entryAt, quoted, section, spaced, styled } from './text/layout';
import { sharingLines } from './text/sharing';
import { solvedLines } from './text/solved';
import { impossibleLines, undecidedLines, unsupportedLines } from './text/unsolved';
import { conflictClaim, conflictLines } from './text/conflict';

export interface ExplainOptions extends SessionOptions {
  /** That of the plan. */
  readonly strategy?: Strategy;
  /** The command that reproduces the case's state. */
  readonly command: string;
}

/** Runs an inquiry that needs the solver, which is loaded only now. */
async function inquire(
  model: Model,
  options: SessionOptions,
  inquiry: (oracle: Oracle) => Promise<string[]>,
): Promise<string[]> {
  const oracle = new (require('./oracle') as typeof import('./oracle')).Oracle(model, options);
  const lines = await inquiry(oracle);
  const note = 'A time limit left some questions open. A longer --time-limit may tell more.';
  return spaced([lines, oracle.cutShort ? [styled('yellow', note)] : []]);
}

function whyUnsolved(
  each: Case,
  unsolved: Unsolved,
  model: Model,
  options: SessionOptions,
): Promise<string[]> {
  if (each.unsupported) return Promise.resolve(unsupportedLines(each, each.unsupported));
  const { findConflict } = require('./conflict') as typeof import('./conflict');
  return inquire(model, options, async (oracle) => {
    const found = await findConflict([each], oracle);
    return typeof found === 'object'
      ? impossibleLines(each, found, model)
      : undecidedLines(each, unsolved, found === 'possible');
  });
}

function whyLater(
  each: Case,
  home: Group,
  plan: Plan,
  model: Model,
  options: ExplainOptions,
): Promise<string[]> {
  if (options.strategy === 'per-case')
    return Promise.resolve(['The strategy is per-case, which gives every case a state of its own.']);
  const { whyApart } = require('./sharing') as typeof import('./sharing');
  const { assuming, hasAssumptions } =
    require('../solve/assumptions') as typeof import('../solve/assumptions');
  // Cases share a state only under the assumed rules too.
  const assumed = assuming(model, model.cases);
  const now = options.now ?? BigInt(Date.now());
  const [invalid, fault] = [groupFault(home, model, now), groupFault(home, assumed, now)];
  if (invalid !== undefined && groupFault(home, withoutConditionalValidators(model), now) === undefined)
    return Promise.resolve([
      'It has a state of its own, since it breaks a validator that does not always apply.',
      `  ${invalid}`,
    ]);
  if (hasAssumptions(model) && fault !== undefined)
    return Promise.resolve([
      'It has a state of its own, since the database may reject it: its rows break a rule that is only assumed.',
      `  ${fault}`,
    ]);
  const earlier = plan.groups.slice(0, plan.groups.indexOf(home));
  const isFewest = plan.groups.length <= plan.lowerBound;
  return inquire(assumed, options, async (oracle) =>
    spaced(
      (await whyApart(each, home, earlier, oracle)).map((sharing) => sharingLines(sharing, model, isFewest)),
    ),
  );
}

/** All that there is to say of a case in an up-to-date plan. What needs no solver comes first. */
export async function* explain(
  each: Case,
  plan: Plan,
  model: Model,
  options: ExplainOptions,
): AsyncGenerator<string[]> {
  const isIt = ({ name }: { name: string }): boolean => name === each.name;
  const unsolved = plan.unsolved.find(isIt);
  if (unsolved) return yield await whyUnsolved(each, unsolved, model, options);
  const home = plan.groups.find(({ cases }) => cases.some(isIt));
  const placed = home?.cases.find(isIt);
  if (!home || !placed) throw new Error(`The plan lacks the case ${quoted(each)}`);

  const size = `${counted(home.cases.length, 'case')} and ${counted(countRows(home), 'row')}`;
  yield spaced([
    entryAt(each.place, `${quoted(each)} runs on group ${home.id}, which has ${size}.`),
    solvedLines(each, home, placed.inputs, model, options.now ?? BigInt(Date.now())),
    section('To reproduce its state', [options.command]),
  ]);
  if (home !== plan.groups[0]) yield ['', ...(await whyLater(each, home, plan, model, options))];
}

/** For each infeasible case, the conditions and rules that conflict, as plain text. The time limit may leave some out. */
export async function conflictTexts(
  { unsolved }: Plan,
  model: Model,
  options: SessionOptions,
): Promise<Map<string, string>> {
  const cases = unsolved.flatMap(
    ({ name, reason }) => (reason === 'infeasible' && casesByName(model).get(name)) || [],
  );
  const texts = new Map<string, string>();
  if (cases.length === 0) return texts;
  const { findConflict } = require('./conflict') as typeof import('./conflict');
  const oracle = new (require('./oracle') as typeof import('./oracle')).Oracle(model, options);
  for (const each of cases) {
    const found = oracle.cutShort ? undefined : await findConflict([each], oracle);
    if (typeof found !== 'object') continue;
    texts.set(
      each.name,
      stripVTControlCharacters([conflictClaim(found), ...conflictLines(found, model)].join('\n')),
    );
  }
  return texts;
}
