//! The claims that an operator gives each pod of a workload.

use kustomize_krm::{FieldError, Path, Value};

use super::reader::Reader;
use crate::kube::Quantity;
use crate::policy::resource_map::{self, ITEM, Lookup, Segment};

pub(crate) struct Claim {
    /// Tells it from the workload's others, in any version of the resource.
    pub(crate) name: String,
    pub(crate) class: Option<String>,
    pub(crate) class_path: Path,
    pub(crate) size: String,
    pub(crate) size_path: Path,
}

pub(super) fn read(
    maps: &[resource_map::Claim],
    reader: &Reader<'_>,
) -> Result<Vec<Claim>, FieldError> {
    let mut claims = Vec::new();
    for map in maps {
        let found = reader.find(&map.at)?;
        let items = found.value.map(Value::items).unwrap_or_default();
        let at = found.site.way.to_string();
        for (index, item) in items.iter().enumerate() {
            let own = [
                item.at(["metadata", "name"]),
                item.get("name"),
                item.get("id"),
            ];
            let own = own.into_iter().flatten().find_map(Value::as_text);
            let name = format!("{at}[{}]", own.map_or(index.to_string(), str::to_owned));
            claims.extend(one(
                name,
                map,
                &reader.at(&found.site, Some(Segment::Index(index))),
            )?);
        }
        let is_list = matches!(found.value, Some(Value::Sequence(_)));
        if items.is_empty() {
            // An empty list stands for no more than a missing one.
            let item = is_list.then_some(Segment::Index(0));
            claims.extend(one(at, map, &reader.at(&found.site, item))?);
        }
    }
    Ok(claims)
}

fn one(
    name: String,
    map: &resource_map::Claim,
    reader: &Reader<'_>,
) -> Result<Option<Claim>, FieldError> {
    let find = |stated: &Option<Lookup>, usual: &[&str]| {
        reader.find(stated.as_ref().unwrap_or(&Lookup::of_keys(usual)))
    };
    let class = find(&map.class, &[ITEM, "spec", "storageClassName"])?;
    let size = find(
        &map.size,
        &[ITEM, "spec", "resources", "requests", "storage"],
    )?;
    let amount = size.read::<String>()?.or(map.default.clone());
    if amount
        .as_ref()
        .is_some_and(|own| !own.contains('$') && Quantity::parse(own).is_none())
    {
        return Err(size.site.fault(FieldError::new(
            Path::default(),
            "expected a size such as `10Gi`",
        )));
    }
    let Some(amount) = amount.filter(|own| Quantity::parse(own) != Some(Quantity::whole(0))) else {
        return Ok(None);
    };
    Ok(Some(Claim {
        name,
        class: class.read()?,
        class_path: class.site.path,
        size: amount,
        size_path: size.site.path,
    }))
}

impl Claim {
    pub(super) fn template(&self) -> Value {
        let mut template = Value::Null;
        template.set(["metadata", "name"], self.name.as_str().into());
        template.set(
            ["spec", "resources", "requests", "storage"],
            self.size.as_str().into(),
        );
        if let Some(class) = &self.class {
            template.set(["spec", "storageClassName"], class.as_str().into());
        }
        template
    }
}
