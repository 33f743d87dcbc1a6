import type { DataSource } from 'typeorm';
import { entry } from '../model/memo';
import { requireTypeScript } from '../project/typescript/hooks';
import type { Loaded } from '../read/suite';
import { withCallContext } from '../testing/isolation/call-context';
import { chosen, shapesIn, termOfInput, type Shape } from './arguments';
import { Imports } from './code/imports';
import { factoryCode } from './code/test-file';
import { constant, operator, type Path, type Search } from './path';
import type { Method, Service } from './services';
import { apply } from './trace/frame';
import { adoptRow, partsOf } from './trace/searches';
import type { Trace } from './trace/trace';
import { arrayOf, isObject, memberOf, setMember, settledAs, traced, type Traced } from './trace/traced';
import { askForOtherValues } from './trace/writes';
import type { Workbench } from './workbench';

/** How a call has ended. */
export interface Ending {
  readonly throws: boolean;
  /** What it returned or threw. */
  readonly value: Traced;
}

/** The steps that find the entities among the arguments. */
export function givenRows({ parameters }: Method, choices: Path['choices']): Search[] {
  const rows = shapesIn(parameters, choices).filter((shape) => shape.kind === 'row');
  return rows.map(({ name, entity }) => ({
    kind: 'search',
    name,
    verb: 'some',
    query: { entity, options: {} },
  }));
}

function exported({ file, name }: Method['exported']): unknown {
  return (requireTypeScript(file) as Record<string, unknown>)[name];
}

function argumentOf(shape: Shape, path: Path, given: Loaded, trace: Trace): Traced {
  const form = chosen(shape, path.choices);
  const inner = (part: Shape): Traced => argumentOf(part, path, given, trace);
  switch (form.kind) {
    case 'input': {
      const value: unknown = Reflect.get(given.input, form.name);
      const passed = form.type === 'string' && value instanceof Date ? value.toISOString() : value;
      return traced(passed, { term: termOfInput(form), time: passed instanceof Date ? 0 : undefined });
    }
    case 'value':
      return traced(form.value);
    case 'row': {
      const entity = trace.dataSource.getMetadata(form.entity);
      const copy = trace.dataSource.manager.create(
        entity.target,
        Reflect.get(given.rows, form.name) as object,
      );
      return adoptRow({ trace, site: 0, entity }, copy, { kind: 'result', name: form.name });
    }
    case 'list':
      return arrayOf(form.items.map(inner));
    case 'object': {
      const object = (form.class ? Reflect.construct(exported(form.class) as Function, []) : {}) as Record<
        string,
        unknown
      >;
      for (const [key, member] of form.properties.map(([name, part]) => [name, inner(part)] as const)) {
        if (member.value !== undefined) object[key] = member.value;
        setMember(object, key, member);
      }
      return traced(object);
    }
  }
}

/** A count or a total that is returned shows little while it is over no rows. */
function askForRowsBehind(result: Traced, trace: Trace): void {
  const parts =
    isObject(result.value) && !result.origin
      ? Object.keys(result.value).map((key) => memberOf(result, key))
      : [result];
  for (const { value, origin } of parts) {
    if (origin?.term.kind !== 'result' || isObject(value)) continue;
    const { name } = origin.term;
    const search = trace.searches().find((step) => step.name === name);
    const guard = { kind: 'guard', subject: origin.term, test: operator('MoreThan', constant(0)) } as const;
    for (const part of search ? partsOf(search.query) : []) {
      if (Number(value) > 0) trace.note(`returns ${name} ${part}`);
      else trace.offer(0, `returns ${name} ${part}`, guard);
    }
    if (Number(value) > 0) trace.guard(guard);
  }
}

type Factory = (dataSource: DataSource) => unknown;

/** Calls the application's methods, as their drafted tests will. */
export class Caller {
  private readonly factories = new Map<Service, Factory>();

  constructor(private readonly workbench: Workbench) {}

  private factoryOf(service: Service): Factory {
    const textAt = (file: string): string => {
      const imports = new Imports(file);
      const code = factoryCode(service, imports);
      return `${imports.text()}\nexport default ${code}`;
    };
    return entry(this.factories, service, () => this.workbench.load(textAt).exports.default as Factory);
  }

  /** Throws if the service cannot be built. */
  async call(method: Method, path: Path, given: Loaded, trace: Trace): Promise<Ending> {
    const { service } = method;
    const factory = service?.construction && this.factoryOf(service);
    // What a constructor or a factory does is no part of the method.
    const subject = await withCallContext({ attempt: undefined }, () =>
      factory ? factory(trace.dataSource) : exported(method.exported),
    );
    const [self, callee] = service
      ? [subject, Reflect.get(subject as object, method.name) as unknown]
      : [undefined, subject];
    trace.steps.push(...givenRows(method, path.choices));
    const args = method.parameters.map((parameter) => argumentOf(parameter, path, given, trace));
    while (args.length > method.required && args.at(-1)?.value === undefined) args.pop();
    try {
      const returned = apply(callee, self, args);
      const value = settledAs(returned, await returned.value);
      askForRowsBehind(value, trace);
      askForOtherValues(trace);
      return { throws: false, value };
    } catch (error) {
      return { throws: true, value: traced(error) };
    }
  }
}
