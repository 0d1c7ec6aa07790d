//! Sorting a problem's cases into groups, by their folders and `[problems.*.groups]`.

use std::collections::{BTreeMap, HashMap};

use crate::model::error::Result;
use crate::model::group::{Group, Points, Scoring};
use crate::model::problem::Problem;
use crate::scoring::Scorer;
use crate::text::{show_points, suggestion};
use crate::workspace::config::schema::{Config, GroupConfig, ScoringConfig};
use crate::workspace::config::values::At;

type Settings = BTreeMap<At<String>, GroupConfig>;

fn folder_of(key: &str) -> &str {
    key.trim_matches('/')
}

/// A name and the folders above it, deepest first.
pub fn upwards(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once(name).chain(name.rmatch_indices('/').map(|(at, _)| &name[..at]))
}

/// `own` is what the problem itself configures, which must exist; `all` adds the defaults.
pub fn assign(problem: &mut Problem, config: &Config, all: &Settings, own: &Settings) -> Result<()> {
    let by_folder: HashMap<&str, &GroupConfig> =
        all.iter().map(|(key, group)| (folder_of(key), group)).collect();
    let mut indices: HashMap<String, usize> = HashMap::new();
    for case in &mut problem.cases {
        // A folder that only says `hidden` stays part of the scored group around it.
        let is_scored = |folder: &&str| {
            by_folder.get(folder).is_some_and(|group| {
                group.points.is_some() || group.scoring.is_some() || group.requires.is_some()
            })
        };
        let configured = upwards(&case.name)
            .find(is_scored)
            .or_else(|| upwards(&case.name).find(|folder| by_folder.contains_key(folder)));
        let name = configured.or(upwards(&case.name).nth(1)).unwrap_or_default();
        let is_hidden =
            |name| upwards(name).any(|folder| by_folder.get(folder).is_some_and(|group| group.hidden));
        case.group = indices.get(name).copied().unwrap_or_else(|| {
            let mut group = Group { hidden: is_hidden(name), ..Group::new(name.into(), 0) };
            if let Some(settings) = by_folder.get(name) {
                group.points =
                    settings.points.as_ref().map_or(Points::Pooled, |points| Points::Fixed(points.0));
                group.bonus = settings.bonus;
                group.scoring = match settings.scoring {
                    None | Some(ScoringConfig::Each) => Scoring::Each,
                    Some(ScoringConfig::All) => Scoring::All,
                    Some(ScoringConfig::Min) => Scoring::Min,
                };
            }
            indices.insert(name.into(), problem.groups.len());
            problem.groups.push(group);
            problem.groups.len() - 1
        });
        if !problem.groups[case.group].hidden && is_hidden(&case.name) {
            std::sync::Arc::make_mut(&mut case.options).hidden = Some(true);
        }
        if let Some(words) =
            upwards(&case.name).find_map(|folder| by_folder.get(folder)?.validator_args.as_ref())
        {
            std::sync::Arc::make_mut(&mut case.options).jury.group_validator_args = words.0.clone();
        }
    }
    if let Some(words) = own.values().find_map(|group| group.validator_args.as_ref())
        && problem.jury.validators.is_empty()
    {
        return Err(config
            .error(words, format!("nothing reads these; set `validator` in [problems.{}]", problem.name)));
    }
    for (key, settings) in all {
        if settings.bonus && settings.points.is_none() {
            return Err(config.error(key, "a bonus group has no share of the 100 points; give it `points`"));
        }
        let index = indices.get(folder_of(key)).copied();
        let has_cases =
            || problem.cases.iter().any(|case| upwards(&case.name).any(|folder| folder == folder_of(key)));
        let only_hides =
            settings.points.is_none() && settings.requires.is_none() && settings.scoring.is_none();
        let close = |name| suggestion(name, indices.keys().map(String::as_str));
        if index.is_none()
            && own.contains_key(key)
            && !problem.cases.is_empty()
            && !(only_hides && has_cases())
        {
            return Err(config.error(
                key,
                format!("{} has no cases of its own{}", problem.data.path.join(&**key).display(), close(key)),
            ));
        }
        let (Some(index), Some(requires)) = (index, &settings.requires) else { continue };
        for name in &requires.0 {
            let is_within = |group: &String| upwards(group).any(|folder| folder == folder_of(name));
            let mut required: Vec<usize> =
                indices.iter().filter(|(group, _)| is_within(group)).map(|(_, index)| *index).collect();
            required.sort_unstable();
            if required.is_empty() {
                return Err(config.error(requires, format!("there is no group `{name}`{}", close(name))));
            }
            problem.groups[index].requires.extend(required);
        }
        if reaches(&problem.groups, index) {
            return Err(config.error(requires, format!("`{}` ends up requiring itself", **key)));
        }
    }
    Ok(())
}

/// A warning when cases that were given no points take what nobody can have meant for them: most of
/// the total, or a share just for having been saved by `stress`.
pub fn unweighted_groups_warning(problem: &Problem) -> Option<String> {
    if problem.groups.iter().all(|group| group.points == Points::Pooled || group.bonus) {
        return None;
    }
    let scorer = Scorer::new(problem);
    let pooled = Vec::from_iter(scorer.pooled_groups());
    let points: f64 = pooled.iter().map(|group| group.1).sum();
    let names = Vec::from_iter(pooled.iter().map(|group| group.0));
    (points > 50.0 || (points > 0.0 && names.contains(&"stress"))).then(|| {
        format!(
            "{}: {} of 100 points go to cases whose group has no `points` ({}); set them in \
             [problems.{0}.groups.NAME], to 0 if they are not to count",
            problem.name,
            show_points(points),
            names.join(", ")
        )
    })
}

fn reaches(groups: &[Group], start: usize) -> bool {
    let (mut seen, mut pending) = (vec![false; groups.len()], groups[start].requires.clone());
    while let Some(group) = pending.pop() {
        if !std::mem::replace(&mut seen[group], true) {
            pending.extend(&groups[group].requires);
        }
    }
    seen[start]
}
