import type { Plain } from '../model/domain';
import type { Dice, Maker } from './dice';

type Coordinates = readonly number[] | readonly Coordinates[];

/** Small shapes at a place that is a valid longitude and latitude in either order. */
function coordinatesOf(shape: string, dice: Dice): Coordinates {
  if (shape.startsWith('Multi')) return [coordinatesOf(shape.slice('Multi'.length), dice)];
  const [x, y] = [dice.random.below(320) / 4, dice.random.below(320) / 4];
  const start = [x, y];
  const line = [start, [x + 1, y]];
  if (shape === 'LineString') return line;
  return shape === 'Polygon' ? [[...line, [x, y + 1], start]] : start;
}

function spell(coordinates: Coordinates): string {
  const parts = coordinates.map((part) => (typeof part === 'number' ? String(part) : spell(part)));
  return typeof coordinates[0] === 'number' ? parts.join(' ') : `(${parts.join(',')})`;
}

export function geoJson(shape = 'Point'): Maker<Plain> {
  return (dice, index): Plain =>
    shape === 'GeometryCollection'
      ? { type: shape, geometries: [geoJson()(dice, index)] }
      : { type: shape, coordinates: coordinatesOf(shape, dice) };
}

export function wellKnownText(shape = 'Point'): Maker<string> {
  return (dice, index) => {
    if (shape === 'GeometryCollection') return `GEOMETRYCOLLECTION(${wellKnownText()(dice, index)})`;
    const coordinates = coordinatesOf(shape, dice);
    return shape.toUpperCase() + spell(shape === 'Point' ? [coordinates] : coordinates);
  };
}
