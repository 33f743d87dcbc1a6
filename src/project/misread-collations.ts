import { expressionsOf, type Case } from '../model/case';
import { collatorOf, ignoresCase, type Collation } from '../model/collation';
import { children, collationOf, commonType, nodes, typeOf } from '../model/expression';
import { unchanged, type Fold } from '../model/folding';
import { entry } from '../model/memo';
import { MODES } from '../model/mode';

/** The first release's one rule for every collation that ignores letter case. */
const firstCaselessKey: Fold = (text) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase().trimEnd();

/** The same for two keys that take the same ones of these texts for equal. */
function equalities(texts: readonly string[], key: Fold): string {
  const firsts = new Map<string, number>();
  return texts.map((text, at) => entry(firsts, key(text), () => at)).join();
}

/**
 * The collations under which the case's own strings are equal or differ, where the first release took them to do the
 * opposite. That release's proof that the case is infeasible may then be wrong. There are none for most cases.
 */
export function misreadCollations({ steps }: Case): Collation[] {
  const all = steps.flatMap(expressionsOf).flatMap((expr) => nodes(expr));
  const texts = all.flatMap((node) =>
    node.kind === 'constant' && typeof node.value === 'string' ? [node.value] : [],
  );
  const known = new Map<string, boolean>();
  const misread = all.flatMap((node) => {
    if (node.kind !== 'compare' && node.kind !== 'like') return [];
    const [type, collation] = [commonType(children(node).map(typeOf)), collationOf(node)];
    if (type.kind !== 'string' || !collation) return [];
    const isMisread = entry(known, `${type.collation},${collation}`, () => {
      const taken = equalities(texts, ignoresCase(type.collation) ? firstCaselessKey : unchanged);
      return MODES.some((mode) => equalities(texts, collatorOf(collation, mode).key) !== taken);
    });
    return isMisread ? [collation] : [];
  });
  return [...new Set(misread)].sort();
}
