//! Joining the shards of one job into the document that a single run would have given.

use super::document::{Document, ShardInfo};
use super::toolchains::Toolchains;
use crate::model::error::{Result, refuse};

/// Each shard comes with its name, for messages.
pub fn merge(shards: Vec<(String, Document)>) -> Result<Document> {
    let mut parts: Vec<(String, ShardInfo, Document)> = Vec::new();
    for (name, mut document) in shards {
        match document.shard.take() {
            None => refuse!("{name} is not a shard; it was made without --shard"),
            Some(_) if document.interrupted => refuse!("{name} was interrupted; run that shard again"),
            Some(shard) if shard.positions.len() != document.results.len() => {
                refuse!("{name} has been altered; run that shard again")
            }
            Some(shard) => parts.push((name, shard, document)),
        }
    }
    parts.sort_by_key(|part| part.1.index);
    let Some((first_name, first, whole)) = parts.first() else { refuse!("there is nothing to merge") };
    for (name, shard, document) in &parts {
        let differences = [
            (shard.count != first.count, "numbers of shards"),
            (
                shard.tests != first.tests || document.problems != whole.problems,
                "test data, libraries, limits or options",
            ),
            (shard.solutions != first.solutions, "solutions"),
            (document.count_method != whole.count_method, "ways of counting instructions"),
            (document.class != whole.class, "classes, rosters or titles"),
        ];
        if let changes @ [_, ..] = &shard.toolchains.changes_since(&first.toolchains)[..] {
            let changes = crate::text::one_line(&changes.join(", "));
            refuse!(
                "{first_name} and {name} are from runs with different versions of a compiler or runtime ({changes}); run them again alike"
            );
        } else if let Some((_, what)) = differences.iter().find(|difference| difference.0) {
            refuse!("{first_name} and {name} are from runs with different {what}; run them again alike");
        }
    }
    if let Some([a, b]) = parts.windows(2).find(|two| two[0].1.index == two[1].1.index) {
        refuse!("shard {}/{} is given twice: {} and {}", a.1.index, first.count, a.0, b.0);
    } else if let Some(missing) =
        (1..=first.count).find(|&index| parts.get(index - 1).is_none_or(|part| part.1.index != index))
    {
        refuse!("shard {missing}/{} is missing", first.count);
    }
    // The document must not claim more protection than its least protected part had.
    let strength =
        |level: &&String| ["none", "user", "landlock", "namespaces"].iter().position(|known| known == *level);
    let sandbox = parts.iter().map(|part| &part.2.sandbox).min_by_key(strength).cloned().unwrap_or_default();
    let (mut results, mut toolchains) = (Vec::new(), Toolchains::default());
    for (_, shard, document) in &mut parts {
        document.toolchains.0.iter().for_each(|(language, version)| toolchains.add(language, version));
        results.extend(shard.positions.iter().copied().zip(std::mem::take(&mut document.results)));
    }
    results.sort_by_key(|placed| placed.0);
    if results.iter().enumerate().any(|(position, placed)| position != placed.0) {
        refuse!("the shards do not fit together; run them again");
    }
    Ok(Document {
        sandbox,
        toolchains,
        results: results.into_iter().map(|placed| placed.1).collect(),
        ..parts.swap_remove(0).2
    })
}
