from django import template

from annotations.studio.planning import goal_status

register = template.Library()
register.simple_tag(goal_status)
