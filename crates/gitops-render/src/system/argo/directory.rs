//! A folder of plain manifests.

use kustomize_krm::Location;

use crate::allow_list::Object;
use crate::system::given::may_be_manifests;
use crate::system::recipe::Directory;
use crate::system::tree::{Place, Tree, has_extension, is_data};
use crate::{Build, LeftOut, Omission, path};

const SKIP_MARK: &str = "+argocd:skip-file-rendering";

/// Fills in a build that has its folder, or a file in its place.
pub(in crate::system) fn read_directory(tree: Tree<'_>, options: &Directory, build: &mut Build) {
    if let Place::File(real) = tree.place(&build.folder) {
        build.failure = read_file(tree, real, build).err();
    }
    let mut folders = vec![build.folder.clone()];
    while let Some(folder) = folders.pop() {
        for (path, place) in tree.list(&folder) {
            let inside = path::relative(&path, &build.folder);
            let is_chosen = options
                .include
                .as_ref()
                .is_none_or(|own| own.is_match(&inside))
                && !options
                    .exclude
                    .as_ref()
                    .is_some_and(|own| own.is_match(&inside));
            match place {
                Place::Folder(real) if options.recurse && real == path => {
                    folders.extend(Some(path).filter(|path| path::name(path) != ".git"));
                }
                _ if !is_chosen => {}
                Place::File(real) if is_data(&path) => {
                    if let Err(why) = read_file(tree, real, build) {
                        build.failure.get_or_insert(why);
                    }
                }
                Place::File(_) if has_extension(&path, &["jsonnet"]) => {
                    build.left_out.push(LeftOut {
                        entry: inside,
                        place: Location::new(Some(path), None),
                        cause: Omission::NotManifests,
                    });
                }
                Place::Outside if is_data(&path) => {
                    build.failure = Some(format!("{path} is a link that leaves the repository"));
                }
                _ => {}
            }
        }
    }
}

fn read_file(tree: Tree<'_>, path: String, build: &mut Build) -> Result<(), String> {
    let file = tree.read(&path)?;
    if may_be_manifests(file.text()) && !file.text().contains(SKIP_MARK) {
        build.inputs.insert(path);
        let objects = Object::all_in(&file)?;
        build
            .resources
            .extend(objects.into_iter().map(Object::finish));
        build.manifests.push(file);
    }
    Ok(())
}
