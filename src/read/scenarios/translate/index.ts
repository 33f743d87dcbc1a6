import type { Input, Search, Step } from '../../../model/case';
import { InputError, type Place, type Problem } from '../../../model/problem';
import { Unsupported } from '../../typing';
import { expressionsIn } from '../outcome';
import type { Lookup, Recording } from '../written';
import type { Context } from './context';
import { Steps, type Given } from './steps';

/** One path, as the model has it. */
export interface Translation {
  readonly context: Context;
  readonly inputs: readonly Input[];
  readonly steps: readonly Step[];
  /** Each search as it was written. */
  readonly lookups: ReadonlyMap<Search, Lookup>;
  readonly unsupported?: Problem;
  readonly mistakes: readonly Problem[];
  readonly warnings: readonly Problem[];
}

function translateOnce({ statements, returned }: Recording, given: Given, place: Place): Translation {
  const builder = new Steps(given);
  const { context, warnings } = builder;
  const mistakes: Problem[] = [];
  let unsupported: Problem | undefined;
  const carefully = <Result>(read: () => Result): Result | undefined => {
    try {
      return builder.at(place, read);
    } catch (error) {
      if (error instanceof InputError) mistakes.push(...error.problems);
      else if (error instanceof Unsupported) unsupported ??= error.problem;
      else throw error;
      return undefined;
    }
  };

  for (const statement of statements) carefully(() => builder.add(statement));
  const wanted = carefully(() => expressionsIn(context, returned)) ?? [];
  const variables = [...given.variables.values()];
  for (const { property, field } of variables) {
    warnings.push(...property.warnings);
    for (const guard of property.conditions(field))
      builder.at(field.place ?? place, () => context.require(guard));
  }
  const { steps, hidden, lookups } = builder.finish(wanted);
  const inputs = [...variables.map(({ field }) => field), ...hidden];
  return { context, inputs, steps, lookups, unsupported, mistakes, warnings };
}

/** Translates a path until its inputs' types have settled. `place` is that of its method. */
export function translate(recording: Recording, given: Given, place: Place): Translation {
  const variables = new Map(given.variables);
  const translation = translateOnce(recording, { ...given, variables }, place);
  const isSettled = [...variables].every(([name, variable]) => given.variables.get(name) === variable);
  return isSettled ? translation : translate(recording, { ...given, variables }, place);
}
