import { chosen, shapesIn } from './arguments';
import type { WrittenTest } from './code/test-file';
import { camelCase, unusedName, variableName } from './names';
import { unconverted, type Step, type DraftTerm } from './path';
import { capitalized } from '../model/text';

type Named = Pick<WrittenTest, 'method' | 'path' | 'observed'>;

function wordsOf(given: DraftTerm): string {
  const term = unconverted(given);
  switch (term.kind) {
    case 'constant':
      return term.value === ''
        ? 'empty'
        : term.value instanceof Date
          ? 'date'
          : String(term.value).replace(/^-/, 'minus ');
    case 'input':
    case 'result':
      return term.name;
    case 'member':
      return typeof term.key === 'number' ? wordsOf(term.of) : term.key;
    case 'text':
      return term.parts.flatMap((part) => (part.kind === 'constant' ? [String(part.value)] : [])).join(' ');
    case 'now':
      return 'now';
    case 'later':
      return 'limit';
    case 'arithmetic':
      return term.right.kind === 'constant' && Number(term.right.value) <= 1 && '+-'.includes(term.op)
        ? `just ${term.op === '-' ? 'below' : 'above'}`
        : wordsOf(term.left);
    case 'operator':
      return `${term.name.replace(/^Is|Than/g, '')} ${term.args.map(wordsOf).join(' ')}`;
    default:
      return '';
  }
}

function outcomeOf({ observed: { throws, value, writes } }: Named): string {
  if (throws) {
    const parts = new Map(value.kind === 'object' ? value.entries : []);
    const words = wordsOf(parts.get('message') ?? parts.get('name') ?? value);
    // A wrapped error has its cause last.
    const cause = words.split(/: | - /).findLast((part) => /\p{L}/u.test(part)) ?? '';
    return words === 'EntityNotFoundError' ? 'notFound' : camelCase(cause) || 'fails';
  }
  if (value.kind === 'array') return ['findsNone', 'findsOne'][value.items.length] ?? 'findsSeveral';
  if (value.kind === 'object') {
    const [, status] =
      value.entries.find(
        ([key, term]) => /^(reason|error|code|result|outcome)$/.test(key) && term.kind === 'constant',
      ) ?? [];
    return (status && camelCase(wordsOf(status))) || 'succeeds';
  }
  if (value.kind !== 'constant') return 'succeeds';
  if (value.value === undefined) return writes.size > 0 ? 'writes' : 'doesNothing';
  return camelCase(
    typeof value.value === 'string' && /^\p{L}/u.test(value.value)
      ? value.value
      : `returns ${wordsOf(value)}`,
  );
}

function describeStep(step: Step): string {
  if (step.kind === 'guard') return `with ${wordsOf(step.subject)} ${wordsOf(step.test)}`;
  return step.verb === 'none' || step.length === 0
    ? `without ${step.name}`
    : `with ${step.length ?? ''} ${step.length === 1 ? step.query.entity : step.name}`;
}

/** The forms of the case's arguments, and then its steps from the last one back. */
function traitsOf({ method, path }: Named): string[] {
  const choices = shapesIn(method.parameters, path.choices).filter((shape) => shape.kind === 'choice');
  const forms = choices.map((choice) => {
    const [form, noun] = [chosen(choice, path.choices), choice.name.replace(/Form\d*$/, '')];
    if (form.kind === 'value')
      return form.value === undefined
        ? `without ${noun}`
        : `with ${noun} ${wordsOf({ kind: 'constant', value: form.value })}`;
    return `with ${form.kind === 'list' ? form.items.length : ''} ${noun}`;
  });
  const steps = path.steps.filter((step) => step.kind === 'search' || !step.isForWrite);
  const isAbsence = (form: string): number => Number(form.startsWith('without'));
  return [...forms.sort((a, b) => isAbsence(a) - isAbsence(b)), ...steps.toReversed().map(describeStep)];
}

/** A name for each case of one method: its outcome and, where others have that too, what sets it apart. */
export function caseNames(cases: readonly Named[]): string[] {
  const taken = new Set<string>();
  return cases.map((each) => {
    const outcome = outcomeOf(each);
    const rivals = cases.filter((other) => other !== each && outcomeOf(other) === outcome).map(traitsOf);
    const shared = (trait: string): number => rivals.filter((traits) => traits.includes(trait)).length;
    const [trait = ''] = rivals.length > 0 ? traitsOf(each).sort((a, b) => shared(a) - shared(b)) : [];
    const name = unusedName(
      variableName(outcome, new Set()) + capitalized(camelCase(trait.replace(/\b(\w+) +\1\b/g, '$1'))),
      taken,
    );
    taken.add(name);
    return name;
  });
}
