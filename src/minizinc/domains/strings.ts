import { functionOf } from '../../analyze/breakpoints';
import { around, spliced } from '../../analyze/samples';
import { ignoresCase, isDeterministic, isPadded, type Collation } from '../../model/collation';
import { commonType } from '../../model/expression';
import { entry } from '../../model/memo';
import { MODES } from '../../model/mode';
import { characters, collationKey } from '../../model/text';
import type { Member } from './classes';
import {
  allows,
  collationsIn,
  isLinked,
  valuesPerKind,
  type ListedDomain,
  type DomainRequest,
  type Spare,
} from './candidates';
import { questionsOf } from './questions';
import { fillsGaps, inOtherCases, madeTexts, ofLength, variantsOf } from './texts';

const LONGEST_PADDED = 255;

/** The values for a class of strings: those that conditions name, and a few of each kind that they tell apart. */
export function stringDomain(request: DomainRequest): ListedDomain {
  const { members, context, problem } = request;
  const type = commonType(members.map(({ field }) => field.domain));
  const collation: Collation = type.kind === 'string' ? type.collation : 'binary';
  const questions = questionsOf(request);
  const each = valuesPerKind(request);
  const full = problem.domains === 'full';
  const given = members.flatMap(({ field, given: own }) => [
    ...(field.oneOf ?? []),
    ...(isLinked(request) ? own : []),
  ]);
  const takers = members.filter(({ cells, field }) => cells > 0 && !field.oneOf);
  // Texts that are equal under one collation may differ under another, or in a test such as their length.
  const collations = [...collationsIn(request)];
  const isMixed = collations.length > 1 && !collations.every(isDeterministic);
  const respelled = (text: string): string[] => {
    if (!full || takers.length === 0) return [];
    const bare = text.replace(/ +$/, '');
    const { length: shortest } = characters(bare);
    const lengths = [
      shortest,
      characters(text).length + 1,
      ...[...questions.lengths].filter((length) => length <= LONGEST_PADDED),
    ];
    const pads = collations.some(isPadded) && (isMixed || questions.tests.size > 0);
    return [
      ...(isMixed && collations.some(ignoresCase) ? inOtherCases(text, each) : []),
      ...(pads ? lengths.map((length) => bare + ' '.repeat(Math.max(0, length - shortest))) : []),
    ];
  };
  const cased = questions.bothCases
    ? [...questions.named].flatMap((text) => inOtherCases(text, full ? each : 0))
    : [];
  const named = new Set([
    ...questions.named,
    ...cased,
    ...[...questions.named].flatMap(respelled),
    ...given.filter((value) => typeof value === 'string'),
  ]);

  const tests = [...questions.tests.values()].flatMap((test) =>
    MODES.map((mode) => functionOf(test, { ...context.setting, mode })),
  );
  const kindOf = (text: string): string => tests.map((test) => Number(test(text) === 1n)).join('');
  const accepts = ({ field }: Member, text: string): boolean =>
    allows(field, text, problem.relaxation !== undefined);
  // The full stop keeps trailing spaces, which a test may tell apart.
  const fold = (text: string): string => collationKey(`${text}.`, collation);
  const taken = new Set([...named].map(fold));
  const chosen: string[] = [];
  const counts = new Map<string, number[]>();
  const offer = (texts: readonly string[]): void => {
    const rated = [...new Set(texts)].map((text) => ({
      text,
      takes: takers.map((member) => accepts(member, text)),
    }));
    for (const { text, takes } of rated.sort(
      (a, b) => b.takes.filter(Boolean).length - a.takes.filter(Boolean).length,
    )) {
      if (taken.has(fold(text)) || !takes.includes(true)) continue;
      const have = entry(counts, kindOf(text) + (full ? takes.join() : ''), () => takers.map(() => 0));
      if (!takes.some((can, at) => can && (have[at] ?? 0) < each)) continue;
      takes.forEach((can, at) => (have[at] = (have[at] ?? 0) + Number(can)));
      taken.add(fold(text));
      chosen.push(text);
    }
  };

  const voices = takers
    .toSorted(
      (a, b) =>
        (b.field.rules?.length ?? 0) - (a.field.rules?.length ?? 0) || Number(b.isKey) - Number(a.isKey),
    )
    .slice(0, 3);
  const believable = voices
    .flatMap(({ owner, field }) =>
      Array.from({ length: each + 2 }, (_, index) => context.suggest(owner, field, index)),
    )
    .filter((text) => typeof text === 'string');
  const patterns = [...questions.patterns.values()].flatMap((ways) => ways.slice(0, 1));
  const bounds = [...questions.bounds, ...(questions.ordered ? named : [])];
  const endings = Array.from({ length: each }, (_, at) => at.toString(36));
  offer(believable);
  offer(
    believable.slice(0, each + 2).flatMap((text) => patterns.flatMap(({ tokens }) => spliced(tokens, text))),
  );
  offer(bounds.flatMap((bound) => around(bound, endings)));
  for (const voice of voices)
    for (const length of questions.lengths) offer(ofLength(voice, length, each, context));
  const served = [...counts.values()].some((have) => have.every((count) => count >= each));
  const needsMore =
    takers.length > 0 && (full || !served || questions.tests.size > 0 || questions.lengths.size > 0);
  const made = needsMore
    ? madeTexts(request, questions, each + (full ? named.size : 1))
    : { texts: [], complete: true };
  offer(made.texts.filter((text) => text !== ''));
  if (full || questions.tests.size > 0) offer(['']);
  const standIns = [...chosen, ...(isMixed && isLinked(request) ? chosen.flatMap(respelled) : [])];
  const values = [...standIns, ...named];
  // Believable texts are too long for some conditions that join texts, such as `LENGTH(a || b) < 3`.
  if (questions.open) values.push('', 'a');
  if (questions.open && questions.bothCases)
    values.push(...chosen.flatMap((text) => [text.toLowerCase(), text.toUpperCase()]));

  const spares = (member: Member): Spare[] => {
    const examples = new Map(
      chosen
        .filter((text) => accepts(member, text))
        .map((text) => [kindOf(text), text])
        .reverse() as [string, string][],
    );
    return [...examples].flatMap(([kind, example]) => {
      const more = (): Generator<string, void> => {
        const used = new Set([...named, ...chosen].map((text) => collationKey(text, collation)));
        const fits = (text: string): boolean => {
          const key = collationKey(text, collation);
          return (
            !used.has(key) && accepts(member, text) && kindOf(text) === kind && used.add(key) !== undefined
          );
        };
        return variantsOf(example, (index) => context.suggest(member.owner, member.field, index), fits);
      };
      const { value } = more().next();
      return value === undefined ? [] : [{ value, more }];
    });
  };
  const common = chosen.filter((text) => takers.every((member) => accepts(member, text)));
  const ordersAlone = questions.patterns.size === 0 && questions.lengths.size === 0 && collation === 'binary';
  const ordersWell =
    (bounds.length === 0 && !questions.ordered) ||
    takers.length === 0 ||
    (ordersAlone && fillsGaps(common, bounds, each));
  // Padding plays no part in LIKE or in a length, so it matters only once texts are also compared.
  const onlyTested = collation === 'binary padded' && named.size === 0 && !isLinked(request);
  const complete =
    takers.length === 0 ||
    (made.complete &&
      !questions.open &&
      ordersWell &&
      (questions.tests.size === 0 || isDeterministic(collation) || onlyTested));
  return {
    kind: 'listed',
    type,
    values: [...new Set(values)],
    standIns: problem.relaxation && new Set(standIns.filter((text) => !named.has(text))),
    spares,
    complete,
  };
}
