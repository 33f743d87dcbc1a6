import type { Plain } from '../model/domain';
import type { Rng, ValueGenerator } from './rng';

type Coordinates = readonly number[] | readonly Coordinates[];

/** Small shapes at a place that is a valid longitude and latitude in either order. */
function coordinatesOf(shape: string, rng: Rng): Coordinates {
  if (shape.startsWith('Multi')) return [coordinatesOf(shape.slice('Multi'.length), rng)];
  const [x, y] = [rng.random.below(320) / 4, rng.random.below(320) / 4];
  const start = [x, y];
  const line = [start, [x + 1, y]];
  if (shape === 'LineString') return line;
  return shape === 'Polygon' ? [[...line, [x, y + 1], start]] : start;
}

function spell(coordinates: Coordinates): string {
  const parts = coordinates.map((part) => (typeof part === 'number' ? String(part) : spell(part)));
  return typeof coordinates[0] === 'number' ? parts.join(' ') : `(${parts.join(',')})`;
}

export function geoJson(shape = 'Point'): ValueGenerator<Plain> {
  return (rng, index): Plain =>
    shape === 'GeometryCollection'
      ? { type: shape, geometries: [geoJson()(rng, index)] }
      : { type: shape, coordinates: coordinatesOf(shape, rng) };
}

export function wellKnownText(shape = 'Point'): ValueGenerator<string> {
  return (rng, index) => {
    if (shape === 'GeometryCollection') return `GEOMETRYCOLLECTION(${wellKnownText()(rng, index)})`;
    const coordinates = coordinatesOf(shape, rng);
    return shape.toUpperCase() + spell(shape === 'Point' ? [coordinates] : coordinates);
  };
}
