//! The roles of people whom a directory or a proxy vouches for.

use queuewright_app::protocol::Role;

#[derive(clap::Args)]
#[command(next_help_heading = "Roles, for LDAP and a proxy")]
pub struct Grants {
    /// A user who may apply; repeat for more
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_ADMIN_USER", value_delimiter = ',')]
    admin_user: Vec<String>,
    /// A group whose members may apply
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_ADMIN_GROUP", value_delimiter = ',')]
    admin_group: Vec<String>,
    /// A user who may draft and propose
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_EDITOR_USER", value_delimiter = ',')]
    editor_user: Vec<String>,
    /// A group whose members may draft and propose
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_EDITOR_GROUP", value_delimiter = ',')]
    editor_group: Vec<String>,
    /// A user who may look
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_VIEWER_USER", value_delimiter = ',')]
    viewer_user: Vec<String>,
    /// A group whose members may look
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_VIEWER_GROUP", value_delimiter = ',')]
    viewer_group: Vec<String>,
    /// The role of everyone else [default: none, so they are turned away]
    #[arg(long, value_name = "ROLE", env = "QUEUEWRIGHT_DEFAULT_ROLE")]
    default_role: Option<Role>,
}

impl Grants {
    fn lists(&self) -> [(Role, &[String], &[String]); 3] {
        [
            (Role::Admin, &self.admin_user, &self.admin_group),
            (Role::Editor, &self.editor_user, &self.editor_group),
            (Role::Viewer, &self.viewer_user, &self.viewer_group),
        ]
    }

    pub fn is_empty(&self) -> bool {
        self.default_role.is_none() && self.lists().iter().all(|(_, users, groups)| users.len() + groups.len() == 0)
    }

    pub fn names_groups(&self) -> bool {
        self.lists().iter().any(|(_, _, groups)| !groups.is_empty())
    }

    /// The highest role that names the user or one of their groups. Case does not count, as in a directory.
    pub fn role_of(&self, user: &str, groups: &[String]) -> Option<Role> {
        let names = |list: &[String], name: &str| {
            !name.is_empty() && list.iter().any(|listed| listed.trim().eq_ignore_ascii_case(name))
        };
        let granted = self.lists().into_iter().find(|(_, listed_users, listed_groups)| {
            names(listed_users, user) || groups.iter().any(|group| names(listed_groups, group))
        });
        granted.map(|(role, ..)| role).or(self.default_role)
    }
}
