//! Lists of entities, in a byte or two each: as differences, in groups of seven bits.

use alloc::vec::Vec;

use bevy_ecs::entity::{Entity, EntityGeneration, EntityIndex};

fn write_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read_number(bytes: &mut &[u8]) -> Option<u64> {
    let number = bytes.split_off(..=bytes.iter().position(|&byte| byte < 0x80)?)?;
    Some(number.iter().rfold(0, |number, &byte| number << 7 | u64::from(byte & 0x7f)))
}

pub fn write(bytes: &mut Vec<u8>, entities: &[Entity]) {
    let mut last = (0, 0);
    for entity in entities {
        let (index, generation) = (entity.index_u32(), entity.generation().to_bits());
        let step = index.wrapping_sub(last.0) as i32;
        let folded = (step << 1 ^ step >> 31) as u32;
        write_number(bytes, u64::from(folded) << 1 | u64::from(generation != last.1));
        if generation != last.1 {
            write_number(bytes, generation.into());
        }
        last = (index, generation);
    }
}

pub fn read(mut bytes: &[u8]) -> impl Iterator<Item = Entity> {
    let (mut index, mut generation) = (0_u32, 0);
    core::iter::from_fn(move || {
        let number = read_number(&mut bytes)?;
        let folded = (number >> 1) as u32;
        index = index.wrapping_add(folded >> 1 ^ (folded & 1).wrapping_neg());
        if number & 1 == 1 {
            generation = read_number(&mut bytes)? as u32;
        }
        let generation = EntityGeneration::from_bits(generation);
        Some(Entity::from_index_and_generation(EntityIndex::from_raw_u32(index)?, generation))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_list_is_read_as_it_was_written() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut number = || random.u32(..u32::MAX) >> random.u32(..32);
        let entities: Vec<_> = (0..1_000)
            .map(|_| (EntityIndex::from_raw_u32(number()).unwrap(), number()))
            .map(|(index, it)| {
                Entity::from_index_and_generation(index, EntityGeneration::from_bits(it))
            })
            .collect();
        let mut bytes = Vec::new();
        write(&mut bytes, &entities);
        assert_eq!(read(&bytes).collect::<Vec<_>>(), entities);
    }
}
