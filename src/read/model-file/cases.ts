import type { Case } from '../../model/case';
import { didYouMean } from '../suggest';
import { readField } from './fields';
import { entriesOf } from './json';
import type { CaseJson, FlowJson } from './shape';
import type { Spot } from './spot';
import { readSteps, type Context, type ReadStep } from './steps';
import { walks } from './walks';

export type Setting = Omit<Context, 'inputs'>;

function withInputs(setting: Setting, json: CaseJson | FlowJson, spot: Spot): Context {
  const inputs = entriesOf(json.inputs).map(({ name, key, item }) => {
    const at = spot.at('inputs', key);
    if (name.startsWith(':')) at.report('An input is declared with no colon', `Write "${name.slice(1)}".`);
    return [name, readField(name, item, at)] as const;
  });
  return { ...setting, inputs: new Map(inputs) };
}

function caseOf(name: string, read: readonly ReadStep[], { inputs }: Context, { place }: Spot): Case {
  const unsupported = read.find((step) => step.kind === 'unsupported')?.problem;
  const steps = read.filter((step) => step.kind !== 'unsupported');
  return { name, inputs: [...inputs.values()], steps, place, ...(unsupported && { unsupported }) };
}

export function readCase(json: CaseJson, setting: Setting, spot: Spot): Case {
  const context = withInputs(setting, json, spot);
  const steps = json.steps.flatMap((step, at) => {
    if ((step.guard ?? step.search ?? step.count) === undefined)
      spot.at('steps', at).report('A step needs a "guard" or a "search"');
    return readSteps(step, context, spot.at('steps', at));
  });
  return caseOf(json.name, steps, context, spot);
}

export function readFlow(json: FlowJson, setting: Setting, spot: Spot): Case[] {
  const { name, start } = json;
  const context = withInputs(setting, json, spot);
  const edges = json.edges.map((edge, at) => ({
    ...edge,
    steps: readSteps(edge, context, spot.at('edges', at)),
  }));
  if (edges.length > 0 && !edges.some(({ from, to }) => from === start || to === start)) {
    spot.at('start').report(
      `There is no node "${start}"`,
      didYouMean(
        start,
        edges.map(({ from }) => from),
      ),
    );
    return [];
  }
  const paths = spot.attempt(() => walks(start, edges));
  if (paths?.length === 0)
    spot.report('No walk through the flow ends', 'A case ends at a node that no edge leaves.');
  return (paths ?? []).map((path) => {
    const branches = path.map(({ id }) => id);
    const each = caseOf(
      [name, ...branches].join('/'),
      path.flatMap(({ steps }) => steps),
      context,
      spot,
    );
    return { ...each, path: { flow: name, branches } };
  });
}
