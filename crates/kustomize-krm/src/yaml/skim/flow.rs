//! Flow collections that fit on one line.

use super::Skimmer;
use crate::yaml::{Kind, Layout};

impl Skimmer<'_> {
    pub(super) fn flow_line(&mut self) -> Option<()> {
        self.flow_node()?;
        self.finish_line()
    }

    fn flow_node(&mut self) -> Option<()> {
        match self.peek() {
            b'[' => self.flow_collection(Kind::Sequence(Layout::Flow), b']', Self::flow_node),
            b'{' => self.flow_collection(Kind::Mapping(Layout::Flow), b'}', Self::flow_pair),
            _ => self.flow_scalar(),
        }
    }

    fn flow_collection(
        &mut self,
        kind: Kind,
        closer: u8,
        entry: fn(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.collection(kind, |this| {
            this.pass_indicator();
            let mut has_more = this.peek() != closer;
            while has_more {
                entry(this)?;
                this.at += this.spaces(this.at);
                has_more = this.peek() == b',';
                if has_more {
                    this.pass_indicator();
                }
            }
            (this.peek() == closer).then_some(())?;
            this.at += 1;
            this.node_end = this.at;
            Some(())
        })
    }

    fn flow_pair(&mut self) -> Option<()> {
        let start = self.at;
        self.flow_scalar()?;
        (self.peek() == b':' && self.at - start < super::LONGEST_KEY).then_some(())?;
        self.pass_indicator();
        self.flow_node()
    }

    fn flow_scalar(&mut self) -> Option<()> {
        let end = self.one_line_scalar_end(Layout::Flow)?;
        self.push_one_line_scalar(end);
        self.at = end;
        Some(())
    }

    fn pass_indicator(&mut self) {
        self.at += 1 + self.spaces(self.at + 1);
    }
}
