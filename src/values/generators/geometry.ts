import type { Plain } from '../../model/domain';
import type { Rng, ValueGenerator } from './generator';

type Coordinates = readonly number[] | readonly Coordinates[];

/** Small shapes at a place that is a valid longitude and latitude in either order. */
function coordinatesOf(shape: string, rng: Rng): Coordinates {
  if (shape.startsWith('Multi')) return [coordinatesOf(shape.slice('Multi'.length), rng)];
  const [x, y] = [rng.below(320) / 4, rng.below(320) / 4];
  const start = [x, y];
  const line = [start, [x + 1, y]];
  if (shape === 'LineString') return line;
  return shape === 'Polygon' ? [[...line, [x, y + 1], start]] : start;
}

function parenthesized(coordinates: Coordinates): string {
  const parts = coordinates.map((part) => (typeof part === 'number' ? String(part) : parenthesized(part)));
  return typeof coordinates[0] === 'number' ? parts.join(' ') : `(${parts.join(',')})`;
}

export function geoJson(shape = 'Point'): ValueGenerator<Plain> {
  return (rng, index): Plain =>
    shape === 'GeometryCollection'
      ? { type: shape, geometries: [geoJson()(rng, index)] }
      : { type: shape, coordinates: coordinatesOf(shape, rng) };
}

export function wellKnownText(shape = 'Point'): ValueGenerator {
  return (rng, index) => {
    if (shape === 'GeometryCollection') return `GEOMETRYCOLLECTION(${wellKnownText()(rng, index)})`;
    const coordinates = coordinatesOf(shape, rng);
    return shape.toUpperCase() + parenthesized(shape === 'Point' ? [coordinates] : coordinates);
  };
}
